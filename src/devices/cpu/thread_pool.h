// Lends the process's other cores to a thread that has work to share.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace ingot::devices {

class ThreadPool {
public:
    class Job {
    public:
        /// Runs on several threads at once, and returns when no work is left to take.
        virtual void help() = 0;

    protected:
        ~Job() = default;
    };

    /// Has up to `helpers` threads join the job. False if they are busy with another, which may last any time.
    bool open(Job& job, unsigned helpers);
    /// Returns when every thread that joined has left.
    void close();

private:
    [[noreturn]] void serve(unsigned rank);

    std::atomic<bool> owned_ = false;
    unsigned started_ = 0;  // The owner's.
    alignas(64) std::atomic<std::uint64_t> epoch_ = 0;
    std::atomic<Job*> job_ = nullptr;
    std::atomic<unsigned> wanted_ = 0;
    alignas(64) std::atomic<unsigned> inside_ = 0;

    alignas(64) std::mutex mutex_;
    std::condition_variable opened_;
    std::condition_variable emptied_;
    std::atomic<unsigned> sleepers_ = 0;
    std::atomic<bool> ownerSleeps_ = false;
};

}  // namespace ingot::devices
