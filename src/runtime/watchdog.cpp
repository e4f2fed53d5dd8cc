#include "runtime/watchdog.h"

#include "support/clock.h"
#include "support/process.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace ingot::runtime {

/// One thread serves them all. It is woken only for a deadline before its next look, so arming is cheap.
class Watchdog::Timer {
public:
    void add(Watchdog& watchdog) {
        const std::scoped_lock lock(mutex_);
        if (!started_) {
            startThread("ingot watchdog", [this] { watch(); });
            started_ = true;
        }
        armed_.push_back(&watchdog);
        if (watchdog.deadline_ < nextLook_) {
            earlier_.notify_one();
        }
    }

    void remove(Watchdog& watchdog) {
        const std::scoped_lock lock(mutex_);
        std::erase(armed_, &watchdog);
    }

private:
    static constexpr double longestSleep = 5;

    [[noreturn]] void watch() {
        std::unique_lock lock(mutex_);
        while (true) {
            const double now = hostSeconds();
            nextLook_ = now + longestSleep;
            for (Watchdog* watchdog : armed_) {
                if (watchdog->deadline_ > now) {
                    nextLook_ = std::min(nextLook_, watchdog->deadline_);
                } else if (!watchdog->fired_.exchange(true)) {
                    watchdog->stream_.setCancelled(true);
                }
            }
            earlier_.wait_for(lock, std::chrono::duration<double>(nextLook_ - now));
        }
    }

    std::mutex mutex_;
    std::condition_variable earlier_;
    std::vector<Watchdog*> armed_;
    double nextLook_ = 0;
    bool started_ = false;
};

Watchdog::Watchdog(Stream& stream, double seconds) : stream_(stream), deadline_(hostSeconds() + seconds) {
    perProcess<Timer>().add(*this);
}

Watchdog::~Watchdog() {
    perProcess<Timer>().remove(*this);
    if (fired_) {
        stream_.setCancelled(false);
    }
}

double Watchdog::secondsLeft() const {
    return deadline_ - hostSeconds();
}

}  // namespace ingot::runtime
