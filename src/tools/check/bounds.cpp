// Accesses outside the object that their pointer was derived from.
#include "tools/check/check.h"

namespace ingot::check {
namespace {

std::string_view remedyFor(abi::Space space) {
    switch (space) {
        case abi::Space::Thread:
            return "keep the index within the array, or make the array larger";
        case abi::Space::Threadgroup:
            return "size the array, or its setThreadgroupMemoryLength, for the threadgroup that is dispatched";
        default:
            return "skip the threads beyond the count, size the grid with dispatchThreads, or bind a larger buffer";
    }
}

class BoundsCheck : public Check {
public:
    using Check::Check;

    void access(const runtime::ObservedAccess& access) override {
        const std::uint32_t outside = access.mask & ~access.inside;
        if (outside == 0 || !abi::isAccess(access.site.kind)) return;
        const std::uint32_t lane = std::countr_zero(outside);
        context_.report({Kind::OutOfBounds, Severity::Error, &access.site}, std::popcount(outside), [&] {
            return access.object
                       ? describe(access, lane, *access.object, access.offsets[lane], nameAccess(access.site.kind))
                       : describeWild(access, lane);
        });
    }

    void event(const runtime::ObservedEvent& event) override {
        if (event.site.kind != SiteKind::PrivateOverrun) return;
        context_.report({Kind::OutOfBounds, Severity::Error, &event.site}, std::popcount(event.mask), [&] {
            const abi::Object& object = event.site.object;
            return describe(event, event.firstLane(),
                            {object.name, object.space, event.site.bytes, object.elementBytes},
                            static_cast<std::int64_t>(event.values[event.firstLane()]), "access");
        });
    }

private:
    Finding describe(const runtime::ObservedEvent& event, std::uint32_t lane, const runtime::ObservedObject& object,
                     std::int64_t offset, std::string_view verb) const {
        return {.message =
                    fmt::format("{} {} of '{}'", verb, offset < 0 ? "before the start" : "past the end", object.name),
                .cause = fmt::format("{} reached element {} (byte {}), but '{}' has {} elements ({} bytes)",
                                     context_.nameThread(event.thread(lane)), elementAt(object, offset), offset,
                                     object.name, object.bytes / object.elementBytes, object.bytes),
                .remedy = std::string(remedyFor(object.space)),
                .locations = {context_.locate(&event.site)}};
    }

    Finding describeWild(const runtime::ObservedAccess& access, std::uint32_t lane) const {
        return {.message = fmt::format("{} through a pointer into no buffer or variable", nameAccess(access.site.kind)),
                .cause = fmt::format("{} used the address {:#x}", context_.nameThread(access.thread(lane)),
                                     access.values[lane]),
                .remedy =
                    "check how the pointer is computed, and declare each buffer that is reached by its address with "
                    "useResource",
                .locations = {context_.locate(&access.site)}};
    }
};

}  // namespace

std::unique_ptr<Check> makeBoundsCheck(Context& context) {
    return std::make_unique<BoundsCheck>(context);
}

}  // namespace ingot::check
