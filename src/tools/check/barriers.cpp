// Barriers that not every thread of the threadgroup reaches. A thread that never reaches another has returned, which is
// allowed.
#include "tools/check/check.h"

namespace ingot::check {
namespace {

class BarrierCheck : public Check {
public:
    using Check::Check;

    void beginGroup(const runtime::ObservedGroup& /*group*/) override {
        absent_.fill(0);
        skipped_.fill(nullptr);
    }

    void barrier(std::span<const runtime::BarrierArrival> arrivals) override {
        Masks present{};
        const runtime::BarrierArrival& first = arrivals.front();
        for (const runtime::BarrierArrival& arrival : arrivals) {
            if (arrival.site != first.site) report(first.site, arrival, arrival.mask);
            if (const std::uint32_t late = arrival.mask & absent_[arrival.simdgroup])
                report(skipped_[arrival.simdgroup], arrival, late);
            present[arrival.simdgroup] = arrival.mask;
        }
        for (std::size_t simdgroup = 0; simdgroup < present.size(); ++simdgroup) {
            if ((~present[simdgroup] & ~absent_[simdgroup]) != 0) skipped_[simdgroup] = first.site;
            absent_[simdgroup] = ~present[simdgroup];
        }
    }

private:
    using Masks = std::array<std::uint32_t, abi::maxThreadsPerThreadgroup / abi::simdWidth>;

    void report(const abi::Site* skipped, const runtime::BarrierArrival& arrival, std::uint32_t lanes) {
        context.report({Kind::BarrierDivergence, Severity::Error, skipped, arrival.site}, std::popcount(lanes), [&] {
            const std::string thread =
                context.nameThread((arrival.simdgroup * abi::simdWidth) + std::countr_zero(lanes));
            return Finding{
                .message = "a barrier is not reached by every thread of the threadgroup",
                .cause = fmt::format("{} went on to another barrier while other threads waited at this one", thread),
                .remedy = "move the barrier out of the branch or loop, and guard only the work around it",
                .locations = {context.locate(skipped),
                              context.locate(arrival.site, fmt::format("{} waits here", thread))}};
        });
    }

    Masks absent_{};  ///< From the last barrier.
    std::array<const abi::Site*, std::tuple_size_v<Masks>> skipped_{};
};

}  // namespace

std::unique_ptr<Check> makeBarrierCheck(Context& context) {
    return std::make_unique<BarrierCheck>(context);
}

}  // namespace ingot::check
