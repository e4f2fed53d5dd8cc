// Barriers that not every thread of the threadgroup reaches. A thread that has returned does not count.
#include "tools/check/check.h"

#include <algorithm>

namespace ingot::check {
namespace {

class BarrierCheck : public Check {
public:
    using Check::Check;

    void beginGroup(const runtime::ObservedGroup& /*group*/) override {
        absent_.fill(0);
        missed_.fill(nullptr);
        skips_.clear();
        last_ = nullptr;
    }

    void barrier(std::span<const runtime::BarrierArrival> arrivals) override {
        Masks present{};
        last_ = arrivals.front().site;
        for (const runtime::BarrierArrival& arrival : arrivals) {
            if (arrival.site != last_) report({last_, arrival.site, arrival.simdgroup, arrival.mask});
            report({missed_[arrival.simdgroup], arrival.site, arrival.simdgroup,
                    arrival.mask & absent_[arrival.simdgroup]});
            present[arrival.simdgroup] = arrival.mask;
        }
        for (std::size_t simdgroup = 0; simdgroup < present.size(); ++simdgroup) {
            if ((~present[simdgroup] & ~absent_[simdgroup]) != 0) missed_[simdgroup] = last_;
            absent_[simdgroup] = ~present[simdgroup];
        }
        for (const Skip& skip : skips_) reportIfWaitedFor(skip);
        skips_.clear();
    }

    // Another SIMD-group skips a barrier before it is released, and a lane of one that waits there does so after.
    void event(const runtime::ObservedEvent& event) override {
        if (event.site.kind != SiteKind::SkippedBarrier) return;
        const Skip skip{&context_.dispatch->sites[event.values[event.firstLane()] - 1], &event.site, event.simdgroup,
                        event.mask};
        reportIfWaitedFor(skip);
        const auto known = std::ranges::find_if(
            skips_, [&](const Skip& each) { return each.reached == skip.reached && each.simdgroup == skip.simdgroup; });
        (known != skips_.end() ? *known : skips_.emplace_back(skip)).lanes |= skip.lanes;
    }

private:
    using Masks = std::array<std::uint32_t, abi::maxThreadsPerThreadgroup / abi::simdWidth>;

    struct Skip {
        const abi::Site* barrier;
        const abi::Site* reached;
        std::uint32_t simdgroup;
        std::uint32_t lanes;
    };

    void reportIfWaitedFor(Skip skip) {
        skip.lanes &= absent_[skip.simdgroup];
        if (skip.barrier == last_) report(skip);
    }

    void report(const Skip& skip) {
        if (skip.lanes == 0) return;
        context_.report({Kind::BarrierDivergence, Severity::Error, skip.barrier}, std::popcount(skip.lanes), [&] {
            const std::string thread =
                context_.nameThread((skip.simdgroup * abi::simdWidth) + std::countr_zero(skip.lanes));
            return Finding{.message = "a barrier is not reached by every thread of the threadgroup",
                           .cause = fmt::format("{} went on without it, while other threads waited there", thread),
                           .remedy = "move the barrier out of the branch or loop, and guard only the work around it",
                           .locations = {context_.locate(skip.barrier),
                                         context_.locate(skip.reached, fmt::format("{} goes on here", thread))}};
        });
    }

    const abi::Site* last_ = nullptr;
    Masks absent_{};  ///< From the last barrier.
    std::array<const abi::Site*, std::tuple_size_v<Masks>> missed_{};
    std::vector<Skip> skips_;  ///< Since the last barrier.
};

}  // namespace

std::unique_ptr<Check> makeBarrierCheck(Context& context) {
    return std::make_unique<BarrierCheck>(context);
}

}  // namespace ingot::check
