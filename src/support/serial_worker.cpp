#include "support/serial_worker.h"

#include "support/process.h"

#include <chrono>

namespace ingot {
namespace {

constexpr std::chrono::milliseconds idleLife{200};

thread_local const void* currentWorker = nullptr;

}  // namespace

void SerialWorker::post(std::function<void()> task) {
    const std::scoped_lock lock(state_->mutex);
    if (!state_->running) {
        startThread("ingot handlers", [state = state_] { drain(*state); });
        state_->running = true;
    }
    state_->tasks.push_back(std::move(task));
    state_->posted.notify_one();
}

bool SerialWorker::isCurrentThread() const {
    return currentWorker == state_.get();
}

void SerialWorker::drain(State& state) {
    currentWorker = &state;
    std::unique_lock lock(state.mutex);
    while (state.posted.wait_for(lock, idleLife, [&] { return !state.tasks.empty(); })) {
        std::function<void()> task = std::move(state.tasks.front());
        state.tasks.pop_front();
        lock.unlock();
        task();
        task = nullptr;
        lock.lock();
    }
    state.running = false;
}

}  // namespace ingot
