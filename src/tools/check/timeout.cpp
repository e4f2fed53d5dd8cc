// Stops a dispatch at the time limit, and names the loops that it was still in.
#include "tools/check/check.h"

#include "support/clock.h"

#include <algorithm>

namespace ingot::check {
namespace {

constexpr std::uint64_t iterationsBetweenClockReads = 1024;
/// Enough, nearly always, for an endless loop to come round once, whatever loops it holds.
constexpr std::uint64_t iterationsWatched = 100'000;

class TimeoutCheck : public Check {
public:
    using Check::Check;

    void beginDispatch(const runtime::ObservedDispatch& /*dispatch*/) override {
        deadline_ = hostSeconds() + context_.timeLimit;
        watched_.reset();
        loops_.clear();
    }

    void beginGroup(const runtime::ObservedGroup& /*group*/) override {
        if (hostSeconds() < deadline_) return;
        loops_.clear();
        stop("the dispatch was making progress", "check a smaller grid, or raise the limit with --timeout");
    }

    void event(const runtime::ObservedEvent& event) override {
        if (event.site.kind != SiteKind::Iteration) return;
        if (!watched_ && ++iterations_ % iterationsBetweenClockReads == 0 && hostSeconds() >= deadline_) watched_ = 0;
        if (!watched_ || *watched_ > iterationsWatched) return;
        if (std::ranges::find(loops_, &event.site) == loops_.end()) loops_.push_back(&event.site);
        if (++*watched_ <= iterationsWatched) return;
        stop(fmt::format("{} was still in this loop", context_.nameThread(event.thread(event.firstLane()))),
             "make sure that every thread can leave the loop, without waiting for another threadgroup");
    }

private:
    void stop(const std::string& cause, const char* remedy) {
        context_.dispatch->cancel();
        context_.report({Kind::Timeout, Severity::Error, nullptr}, 1, [&] {
            Finding finding{.message = fmt::format("the kernel was stopped after {} s", context_.timeLimit),
                            .cause = cause,
                            .remedy = remedy};
            // Sites are numbered from the outside in.
            std::ranges::sort(loops_);
            if (loops_.empty()) loops_.push_back(nullptr);
            for (const abi::Site* loop : loops_)
                finding.locations.push_back(
                    context_.locate(loop, loop == loops_[0] ? "" : "this loop was running too"));
            return finding;
        });
    }

    double deadline_ = 0;
    std::uint64_t iterations_ = 0;
    std::optional<std::uint64_t> watched_;
    std::vector<const abi::Site*> loops_;
};

}  // namespace

std::unique_ptr<Check> makeTimeoutCheck(Context& context) {
    return std::make_unique<TimeoutCheck>(context);
}

}  // namespace ingot::check
