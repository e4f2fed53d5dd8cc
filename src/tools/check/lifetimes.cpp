// Buffers that the program released while a command buffer with unretained references still needed them.
#include "tools/check/check.h"

namespace ingot::check {
namespace {

class LifetimeCheck : public Check {
public:
    using Check::Check;

    void access(const runtime::ObservedAccess& access) override {
        const runtime::ObservedObject* object = access.object;
        if (context_.dispatch->list.retainsReferences() || !object || !object->buffer ||
            !object->buffer->promises().released)
            return;
        context_.report({Kind::ReleasedBuffer, Severity::Warning, object}, std::popcount(access.mask), [&] {
            return Finding{.message = fmt::format("'{}' is used after the program released it", object->name),
                           .cause =
                               "the command buffer was made with unretained references, so on a Mac nothing keeps the "
                               "buffer alive",
                           .remedy = "release the buffer in a completed handler, or use a command buffer that retains",
                           .locations = {context_.locate(&access.site)}};
        });
    }
};

}  // namespace

std::unique_ptr<Check> makeLifetimeCheck(Context& context) {
    return std::make_unique<LifetimeCheck>(context);
}

}  // namespace ingot::check
