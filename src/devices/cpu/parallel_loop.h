// Spreads numbered items over the cores, unless they are too quick to be worth sharing.
#pragma once

#include "devices/cpu/thread_pool.h"

#include <atomic>
#include <cstdint>
#include <exception>

namespace ingot::devices {

class ParallelLoop : private ThreadPool::Job {
public:
    explicit ParallelLoop(std::uint64_t count) : count_(count) {}

    /// `secondsPerItem` is 0 or what the last such loop measured, and is updated. Throws the first failure.
    void run(unsigned threads, std::atomic<float>& secondsPerItem);

protected:
    ~ParallelLoop() = default;

    /// Returns whether to go on.
    virtual bool runItems(std::uint64_t begin, std::uint64_t end) = 0;
    /// Asks items that are running on other threads to return soon.
    virtual void interrupt() {}

private:
    /// Returns a new estimate.
    double share(double secondsPerItem);
    void help() override;
    /// Returns the number of items that it ran: 0 when none are left.
    std::uint64_t runChunk(std::uint64_t size);
    [[nodiscard]] std::uint64_t fairShare() const;
    [[nodiscard]] std::uint64_t itemsLeft() const;
    [[nodiscard]] bool isQuick(double secondsPerItem) const;

    std::uint64_t count_;
    unsigned threads_ = 1;
    std::uint64_t minChunk_ = 1;
    std::atomic<bool> stopped_ = false;
    std::exception_ptr failure_;
    std::atomic<bool> failed_ = false;
    alignas(64) std::atomic<std::uint64_t> next_ = 0;
};

}  // namespace ingot::devices
