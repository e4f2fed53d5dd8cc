#include "support/process.h"

#include "support/error.h"

#include <pthread.h>

#include <csignal>
#include <memory>
#include <span>
#include <system_error>

namespace ingot {
namespace {

constexpr std::size_t stackBytes = std::size_t{64} << 20;

std::atomic<unsigned> generation = 0;
[[maybe_unused]] const int countForks = pthread_atfork(nullptr, nullptr, [] { ++generation; });

struct ThreadStart {
    const char* name;
    std::function<void()> body;
};

void* runThread(void* argument) {
    const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(argument));
    pthread_setname_np(pthread_self(), start->name);
    start->body();
    return nullptr;
}

std::span<const char> findStack() {
    pthread_attr_t attributes;
    void* bottom = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return {static_cast<const char*>(bottom), size};
}

}  // namespace

unsigned forkGeneration() {
    return generation.load(std::memory_order_relaxed);
}

void startThread(const char* name, std::function<void()> body) {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPROF}) {
        sigdelset(&blocked, signal);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stackBytes);
    pthread_attr_setsigmask_np(&attributes, &blocked);

    auto* start = new ThreadStart{.name = name, .body = std::move(body)};
    pthread_t thread{};
    const int error = pthread_create(&thread, &attributes, runThread, start);
    pthread_attr_destroy(&attributes);
    if (error != 0) {
        delete start;
        fail(ErrorKind::OutOfMemory, "cannot start a thread: {}", std::generic_category().message(error));
    }
}

std::size_t stackBytesLeft() {
    thread_local const std::span<const char> stack = findStack();
    const auto left = static_cast<std::size_t>(static_cast<const char*>(__builtin_frame_address(0)) - stack.data());
    return left < stack.size() ? left : 0;
}

}  // namespace ingot
