#include "devices/reference/threadgroup.h"

#include "runtime/geometry.h"

#include <algorithm>
#include <cstring>

// Sanitizers keep a shadow of the stack, which a switch would leave behind.
#ifdef __clang__
#define INGOT_SWITCHES_STACKS [[clang::disable_sanitizer_instrumentation]]
#else
#define INGOT_SWITCHES_STACKS
#endif

namespace ingot::devices {
namespace {

namespace context = boost::context::detail;

constexpr std::uint64_t stackBytes = 1 << 20;
// Stacks that all began at the same offset in a page would fight over the same few sets of the cache.
constexpr std::uint64_t stackStagger = 320;

}  // namespace

void Threadgroup::prepare(abi::ReferenceEntry entry, const abi::DispatchHeader* header, bool needsFibers) {
    entry_ = entry;
    header_ = header;
    needsFibers_ = needsFibers;
    threads_.resize(runtime::volume(header->groupSize));
    arrived_.resize(divideRoundingUp(threads_.size(), abi::simdWidth));
    for (std::uint32_t index = 0; index < threads_.size(); ++index) {
        Thread& thread = threads_[index];
        thread.owner = this;
        thread.indexInGroup = index;
        thread.threadgroupMemory = memory_.data();
        thread.shuffle = [](abi::ReferenceThread* self, std::uint32_t mask, std::uint32_t value, std::uint32_t lane) {
            return exchange(self, false, mask, value, lane);
        };
        thread.ballot = [](abi::ReferenceThread* self, std::uint32_t mask, std::uint32_t vote) {
            return exchange(self, true, mask, vote, 0);
        };
        thread.barrier = [](abi::ReferenceThread* self) { suspend(self, State::AtBarrier); };
        thread.yield = [](abi::ReferenceThread* self) { suspend(self, State::Runnable); };
    }
    while (needsFibers && stacks_.size() < threads_.size()) {
        stacks_.emplace_back(stackBytes);
    }
    // So that even a kernel that reads it unset gives the same result each time.
    std::memset(memory_.data(), 0, abi::maxThreadgroupBytes);
}

bool Threadgroup::run(const abi::Extent& position) {
    for (Thread& thread : threads_) {
        thread.group = position;
        if (needsFibers_) {
            const std::uint64_t size = stackBytes - (thread.indexInGroup * stackStagger % 8192);
            thread.context = context::make_fcontext(stacks_[thread.indexInGroup].data() + size, size, start);
            thread.state = State::Runnable;
        } else {
            entry_(header_, &thread);
        }
    }
    std::ranges::fill(arrived_, 0);
    return !needsFibers_ || schedule();
}

INGOT_SWITCHES_STACKS bool Threadgroup::schedule() {
    std::size_t unfinished = threads_.size();
    while (unfinished > 0) {
        bool anyRan = false;
        for (Thread& thread : threads_) {
            if (thread.state == State::Runnable) {
                thread.context = context::jump_fcontext(thread.context, &thread).fctx;
                anyRan = true;
                unfinished -= thread.state == State::Finished ? 1 : 0;
                if (thread.state == State::AtExchange) {
                    completeExchange(thread);
                }
            }
        }
        if (!anyRan) {
            if (std::ranges::find(threads_, State::AtBarrier, &Thread::state) == threads_.end()) {
                return false;
            }
            for (Thread& thread : threads_) {
                thread.state = thread.state == State::AtBarrier ? State::Runnable : thread.state;
            }
        }
    }
    return true;
}

void Threadgroup::completeExchange(const Thread& last) {
    const std::uint32_t lane = last.indexInGroup % abi::simdWidth;
    Thread* lanes = &threads_[last.indexInGroup - lane];
    std::uint32_t& arrived = arrived_[last.indexInGroup / abi::simdWidth];
    arrived |= 1U << lane;
    const std::uint32_t mask = last.mask;
    if ((arrived & mask) != mask) {
        return;
    }
    bool agree = true;
    std::uint32_t votes = 0;
    runtime::forEachLane(mask, [&](std::uint32_t other) {
        agree = agree && lanes[other].mask == mask && lanes[other].isBallot == last.isBallot;
        votes |= lanes[other].value != 0 ? 1U << other : 0;
    });
    if (!agree) {
        return;
    }
    runtime::forEachLane(mask, [&](std::uint32_t other) {
        const std::uint32_t source = lanes[other].sourceLane % abi::simdWidth;
        lanes[other].result = last.isBallot ? votes : lanes[(mask >> source & 1U) != 0 ? source : other].value;
        lanes[other].state = State::Runnable;
    });
    arrived &= ~mask;
}

INGOT_SWITCHES_STACKS void Threadgroup::start(context::transfer_t transfer) {
    auto* thread = static_cast<Thread*>(transfer.data);
    thread->owner->scheduler_ = transfer.fctx;
    thread->owner->entry_(thread->owner->header_, thread);
    suspend(thread, State::Finished);
}

INGOT_SWITCHES_STACKS std::uint32_t Threadgroup::exchange(abi::ReferenceThread* thread, bool isBallot,
                                                          std::uint32_t mask, std::uint32_t value,
                                                          std::uint32_t sourceLane) {
    auto& self = static_cast<Thread&>(*thread);
    self.isBallot = isBallot;
    self.mask = mask;
    self.value = value;
    self.sourceLane = sourceLane;
    suspend(thread, State::AtExchange);
    return self.result;
}

INGOT_SWITCHES_STACKS void Threadgroup::suspend(abi::ReferenceThread* thread, State state) {
    auto& self = static_cast<Thread&>(*thread);
    if (self.owner->needsFibers_) {
        self.state = state;
        self.owner->scheduler_ = context::jump_fcontext(self.owner->scheduler_, nullptr).fctx;
    }
}

}  // namespace ingot::devices
