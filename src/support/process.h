// State that threads share does not survive `fork`: the child has none of the threads, and their locks may be held.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace ingot {

/// Differs between a process and the children that it forks.
unsigned forkGeneration();

/// The process's one `T`. It is never destroyed, since threads may use it during exit, and a child makes its own.
template <class T>
T& perProcess() {
    struct Instance {
        unsigned generation = forkGeneration();
        T value;
    };
    static std::atomic<Instance*> current = nullptr;
    Instance* instance = current.load(std::memory_order_acquire);
    if (instance == nullptr || instance->generation != forkGeneration()) {
        auto* fresh = new Instance;
        if (current.compare_exchange_strong(instance, fresh)) {
            return fresh->value;
        }
        delete fresh;
    }
    return instance->value;
}

/// Starts a detached thread with a large stack, which leaves the program's signals to the program's own threads.
void startThread(const char* name, std::function<void()> body);

/// Zero on a stack that is not the thread's own, such as a coroutine's.
std::size_t stackBytesLeft();

}  // namespace ingot
