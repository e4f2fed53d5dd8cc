// Cancels a stream's kernels when their time is up.
#pragma once

#include "runtime/stream.h"

#include <atomic>

namespace ingot::runtime {

/// Armed for as long as it exists, and leaves the stream fit for more work.
class Watchdog {
public:
    Watchdog(Stream& stream, double seconds);
    ~Watchdog();
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;

    [[nodiscard]] bool hasFired() const { return fired_; }
    [[nodiscard]] double secondsLeft() const;

private:
    class Timer;

    Stream& stream_;
    double deadline_;
    std::atomic<bool> fired_ = false;
};

}  // namespace ingot::runtime
