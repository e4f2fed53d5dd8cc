// A 64-bit value that queues and the host signal and wait for, across queues and devices.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

namespace ingot::runtime {

class Event {
public:
    [[nodiscard]] std::uint64_t value() const;
    /// A value below the current one is ignored.
    void signal(std::uint64_t value);
    /// Waits until the value is `value` or more. False if `seconds` pass first.
    bool wait(std::uint64_t value, std::optional<double> seconds = {}) const;
    /// Calls `listener` on a thread of the runtime's, with the event's value, once that is `value` or more.
    void notify(std::uint64_t value, std::function<void(std::uint64_t)> listener);

private:
    mutable std::mutex mutex_;
    mutable std::condition_variable signaled_;
    std::uint64_t value_ = 0;
    std::multimap<std::uint64_t, std::function<void(std::uint64_t)>> listeners_;
};

}  // namespace ingot::runtime
