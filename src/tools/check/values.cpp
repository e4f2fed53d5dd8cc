// Faults in values that live in registers. The instrumented code finds these itself.
#include "tools/check/check.h"

namespace ingot::check {
namespace {

class ValueCheck : public Check {
public:
    using Check::Check;

    void beginDispatch(const runtime::ObservedDispatch& /*dispatch*/) override { firstNonFinite_ = nullptr; }

    void event(const runtime::ObservedEvent& event) override {
        switch (event.site.kind) {
            case SiteKind::UnsetValue:
                return unsetValue(event);
            case SiteKind::OverflowedIndex:
                return overflowedIndex(event);
            case SiteKind::InactiveValue:
                return inactiveValue(event);
            case SiteKind::NonFinite:
                return nonFinite(event);
            default:
                return;
        }
    }

private:
    [[nodiscard]] std::string culprit(const runtime::ObservedEvent& event) const {
        return context_.nameThread(event.thread(event.firstLane()));
    }
    [[nodiscard]] const abi::Site* originOf(const runtime::ObservedEvent& event, std::uint32_t lane) const {
        return &context_.dispatch->sites[event.values[lane] - 1];
    }

    void unsetValue(const runtime::ObservedEvent& event) {
        context_.report({Kind::UninitializedRead, Severity::Error, &event.site}, std::popcount(event.mask), [&] {
            const std::string& name = event.site.object.name;
            return Finding{.message = name.empty() ? "read of a variable that has no value"
                                                   : fmt::format("read of '{}', which has no value", name),
                           .cause = fmt::format("{} took a path that does not set it", culprit(event)),
                           .remedy = "give the variable a value where it is declared",
                           .locations = {context_.locate(&event.site)}};
        });
    }

    void overflowedIndex(const runtime::ObservedEvent& event) {
        forEachLane(event.mask, [&](std::uint32_t lane) {
            const abi::Site* origin = originOf(event, lane);
            const bool narrows = origin->kind == SiteKind::Narrowing;
            // Taking a byte to look up in a table is usually meant.
            const Severity severity = narrows && origin->bytes == 1 ? Severity::Warning : Severity::Error;
            context_.report({Kind::IndexOverflow, severity, origin, &event.site}, 1, [&] {
                return Finding{
                    .message = narrows ? "an index is cut short by a conversion" : "an index overflows",
                    .cause = fmt::format("in {} the value does not fit in {} bits",
                                         context_.nameThread(event.thread(lane)), origin->bytes * 8),
                    .remedy = narrows ? "keep the index in a wider type"
                                      : "convert an operand to ulong or long before the operation",
                    .locations = {context_.locate(origin), context_.locate(&event.site, "it is part of this address")}};
            });
        });
    }

    void inactiveValue(const runtime::ObservedEvent& event) {
        const abi::Site* origin = originOf(event, event.firstLane());
        context_.report({Kind::InactiveLane, Severity::Warning, origin, &event.site}, std::popcount(event.mask), [&] {
            return Finding{
                .message = "a value is shuffled from an inactive lane, and used",
                .cause = fmt::format("{} depends on a lane that does not exist, has returned or took another branch",
                                     culprit(event)),
                .remedy =
                    "keep every lane active and give the spare ones a neutral value, or use a reduction such as "
                    "simd_sum",
                .locations = {context_.locate(origin), context_.locate(&event.site, "it is used here")}};
        });
    }

    void nonFinite(const runtime::ObservedEvent& event) {
        if (!firstNonFinite_) firstNonFinite_ = &event.site;
        if (firstNonFinite_ != &event.site) return;
        context_.report({Kind::NonFinite, Severity::Error, &event.site}, std::popcount(event.mask), [&] {
            return Finding{.message = "the dispatch's first NaN or infinity is made here",
                           .cause = fmt::format("in {} the operands are finite, and the result is not", culprit(event)),
                           .remedy = "guard the divisor or the argument, or compute in a wider type",
                           .locations = {context_.locate(&event.site)}};
        });
    }

    const abi::Site* firstNonFinite_ = nullptr;
};

}  // namespace

std::unique_ptr<Check> makeValueCheck(Context& context) {
    return std::make_unique<ValueCheck>(context);
}

}  // namespace ingot::check
