// Accesses at addresses that their type does not allow.
#include "tools/check/check.h"

namespace ingot::check {
namespace {

class AlignmentCheck : public Check {
public:
    using Check::Check;

    void access(const runtime::ObservedAccess& access) override {
        const std::uint32_t alignment = access.site.alignment;
        if (!access.object || alignment == 1) return;
        // Counted from the start of the buffer or variable, so that no finding depends on where that happens to lie.
        const auto& buffer = access.object->buffer;
        const std::uint64_t bindingOffset = buffer ? access.object->address - buffer->deviceAddress() : 0;
        std::uint32_t misaligned = 0;
        forEachLane(access.mask, [&](std::uint32_t lane) {
            misaligned |= ((bindingOffset + access.offsets[lane]) & (alignment - 1)) != 0 ? 1U << lane : 0;
        });
        if (misaligned == 0) return;
        context_.report({Kind::Misaligned, Severity::Error, &access.site}, std::popcount(misaligned), [&] {
            const std::uint32_t lane = std::countr_zero(misaligned);
            return Finding{
                .message = fmt::format("misaligned {} of '{}'", nameAccess(access.site.kind), access.object->name),
                .cause = fmt::format("{} reached byte {}{}, with a type that must be aligned to {} bytes",
                                     context_.nameThread(access.thread(lane)), access.offsets[lane],
                                     bindingOffset != 0 ? fmt::format(" of a binding at offset {}", bindingOffset) : "",
                                     alignment),
                .remedy = "use a packed type such as packed_float4, or make the offset a multiple of the alignment",
                .locations = {context_.locate(&access.site)}};
        });
    }
};

}  // namespace

std::unique_ptr<Check> makeAlignmentCheck(Context& context) {
    return std::make_unique<AlignmentCheck>(context);
}

}  // namespace ingot::check
