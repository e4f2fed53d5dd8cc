// The few pieces of Grand Central Dispatch that Metal compute programs need: data for `newLibrary`, and the semaphore
// that bounds the command buffers in flight. They are in a namespace, so their symbols cannot clash with libdispatch's.
#pragma once

#include "../Foundation/NSData.hpp"

#define DISPATCH_DATA_DESTRUCTOR_DEFAULT nullptr
#define DISPATCH_TIME_NOW (0ULL)
#define DISPATCH_TIME_FOREVER (~0ULL)
#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

inline namespace ingot_dispatch {

class DispatchQueue;
class DispatchSemaphore : public NS::Referencing<DispatchSemaphore> {};

using dispatch_queue_t = DispatchQueue*;
using dispatch_data_t = NS::Data*;
using dispatch_semaphore_t = DispatchSemaphore*;
using dispatch_time_t = std::uint64_t;

/// Copies the bytes, so `destructor` runs before this returns.
dispatch_data_t dispatch_data_create(const void* bytes, std::size_t size, dispatch_queue_t queue,
                                     const std::function<void()>& destructor);

/// Only for passing to `dispatch_data_create`: there are no queues to run work on.
inline dispatch_queue_t dispatch_get_main_queue() {
    return nullptr;
}

dispatch_semaphore_t dispatch_semaphore_create(std::intptr_t value);
/// Zero on success, or non-zero once the deadline has passed.
std::intptr_t dispatch_semaphore_wait(dispatch_semaphore_t semaphore, dispatch_time_t deadline);
/// Non-zero if it woke a thread.
std::intptr_t dispatch_semaphore_signal(dispatch_semaphore_t semaphore);
dispatch_time_t dispatch_time(dispatch_time_t start, std::int64_t nanoseconds);

void dispatch_retain(NS::Object* object);
void dispatch_release(NS::Object* object);

}  // namespace ingot_dispatch
