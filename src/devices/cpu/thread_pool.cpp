#include "devices/cpu/thread_pool.h"

#include "support/error.h"
#include "support/process.h"
#include "support/spin.h"

namespace ingot::devices {
namespace {

// About what it costs to sleep and be woken, so spinning at most doubles that, and saves it between close dispatches.
constexpr double spinSeconds = 60e-6;

}  // namespace

bool ThreadPool::open(Job& job, unsigned helpers) {
    if (owned_.load(std::memory_order_relaxed) || owned_.exchange(true)) {
        return false;
    }
    wanted_ = helpers;
    job_ = &job;
    ++epoch_;
    if (sleepers_ > 0) {
        const std::scoped_lock lock(mutex_);
        opened_.notify_all();
    }
    try {
        for (; started_ < helpers; ++started_) {
            startThread("ingot cpu", [this, rank = started_] { serve(rank); });
        }
    } catch (const Error&) {
        // Fewer threads only take longer.
    }
    return true;
}

void ThreadPool::close() {
    job_ = nullptr;
    const auto isEmpty = [this] { return inside_ == 0; };
    if (!spinUntil(spinSeconds, isEmpty)) {
        std::unique_lock lock(mutex_);
        ownerSleeps_ = true;
        emptied_.wait(lock, isEmpty);
        ownerSleeps_ = false;
    }
    owned_ = false;
}

void ThreadPool::serve(unsigned rank) {
    std::uint64_t seen = 0;
    const auto isNew = [&] { return epoch_ != seen; };
    bool wasWanted = true;
    while (true) {
        if (!wasWanted || !spinUntil(spinSeconds, isNew)) {
            std::unique_lock lock(mutex_);
            ++sleepers_;
            opened_.wait(lock, isNew);
            --sleepers_;
        }
        seen = epoch_;
        wasWanted = rank < wanted_;
        if (!wasWanted) {
            continue;
        }
        ++inside_;
        if (Job* job = job_) {
            job->help();
        }
        if (--inside_ == 0 && ownerSleeps_) {
            const std::scoped_lock lock(mutex_);
            emptied_.notify_one();
        }
    }
}

}  // namespace ingot::devices
