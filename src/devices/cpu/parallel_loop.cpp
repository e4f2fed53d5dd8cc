#include "devices/cpu/parallel_loop.h"

#include "support/arithmetic.h"
#include "support/clock.h"
#include "support/process.h"

#include <algorithm>

namespace ingot::devices {
namespace {

// Below this, waking another core and moving the data to its cache costs more than it saves.
constexpr double secondsWorthSharing = 12e-6;
constexpr double minChunkSeconds = 2e-6;
// Bounds the time between two looks at the cancel flag. It is also several huge pages' worth of light items, so that
// two threads seldom fault on the same one.
constexpr std::uint64_t maxChunk = 1 << 16;

}  // namespace

void ParallelLoop::run(unsigned threads, std::atomic<float>& secondsPerItem) {
    threads_ = static_cast<unsigned>(std::min<std::uint64_t>(threads, count_));
    if (threads_ > 1) {
        double estimate = secondsPerItem.load(std::memory_order_relaxed);
        if (isQuick(estimate)) {
            // The cost may depend on the data, so a sample confirms it.
            const double start = hostSeconds();
            const std::uint64_t sample = runChunk(divideRoundingUp(count_, 2 * std::uint64_t{threads_}));
            estimate = (hostSeconds() - start) / static_cast<double>(sample);
        }
        if (!isQuick(estimate)) {
            estimate = share(estimate);
        }
        secondsPerItem.store(static_cast<float>(estimate), std::memory_order_relaxed);
    }
    while (itemsLeft() > 0 && runChunk(maxChunk) != 0) {
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

double ParallelLoop::share(double secondsPerItem) {
    if (secondsPerItem > 0) {
        minChunk_ = static_cast<std::uint64_t>(std::clamp(minChunkSeconds / secondsPerItem, 1.0, 1024.0));
    }
    auto& pool = perProcess<ThreadPool>();
    bool isOpen = pool.open(*this, threads_ - 1);
    const double start = hostSeconds();
    std::uint64_t done = 0;
    while (const std::uint64_t items = runChunk(fairShare())) {
        done += items;
        isOpen = isOpen || pool.open(*this, threads_ - 1);
    }
    const double seconds = hostSeconds() - start;
    if (isOpen) {
        pool.close();
    }
    return done == 0 ? secondsPerItem : seconds / static_cast<double>(done);
}

void ParallelLoop::help() {
    while (runChunk(fairShare()) != 0) {
    }
}

std::uint64_t ParallelLoop::runChunk(std::uint64_t size) {
    const std::uint64_t begin = next_.fetch_add(size, std::memory_order_relaxed);
    if (begin >= count_ || stopped_.load(std::memory_order_relaxed)) {
        return 0;
    }
    const std::uint64_t end = std::min(begin + size, count_);
    try {
        if (!runItems(begin, end)) {
            stopped_ = true;
        }
    } catch (...) {
        stopped_ = true;
        if (!failed_.exchange(true)) {
            failure_ = std::current_exception();
            interrupt();
        }
    }
    return end - begin;
}

// Chunks shrink towards the end, so that the threads finish together.
std::uint64_t ParallelLoop::fairShare() const {
    return std::clamp(itemsLeft() / (4 * std::uint64_t{threads_}), minChunk_, maxChunk);
}

std::uint64_t ParallelLoop::itemsLeft() const {
    return count_ - std::min(count_, next_.load(std::memory_order_relaxed));
}

bool ParallelLoop::isQuick(double secondsPerItem) const {
    return secondsPerItem > 0 && secondsPerItem * static_cast<double>(itemsLeft()) < secondsWorthSharing;
}

}  // namespace ingot::devices
