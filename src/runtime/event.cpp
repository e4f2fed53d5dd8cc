#include "runtime/event.h"

#include "support/process.h"
#include "support/serial_worker.h"

#include <algorithm>
#include <chrono>

namespace ingot::runtime {
namespace {

// Longer waits would overflow the clock's count.
constexpr double longestWait = 1e9;

void post(std::function<void(std::uint64_t)> listener, std::uint64_t value) {
    perProcess<SerialWorker>().post([listener = std::move(listener), value] { listener(value); });
}

}  // namespace

std::uint64_t Event::value() const {
    const std::scoped_lock lock(mutex_);
    return value_;
}

void Event::signal(std::uint64_t value) {
    const std::scoped_lock lock(mutex_);
    value_ = std::max(value_, value);
    while (!listeners_.empty() && listeners_.begin()->first <= value_) {
        post(std::move(listeners_.extract(listeners_.begin()).mapped()), value_);
    }
    signaled_.notify_all();
}

bool Event::wait(std::uint64_t value, std::optional<double> seconds) const {
    const std::chrono::duration<double> limit(std::min(seconds.value_or(longestWait), longestWait));
    std::unique_lock lock(mutex_);
    return signaled_.wait_for(lock, std::chrono::duration_cast<std::chrono::nanoseconds>(limit),
                              [&] { return value_ >= value; });
}

void Event::notify(std::uint64_t value, std::function<void(std::uint64_t)> listener) {
    const std::scoped_lock lock(mutex_);
    if (value_ >= value) {
        post(std::move(listener), value_);
    } else {
        listeners_.emplace(value, std::move(listener));
    }
}

}  // namespace ingot::runtime
