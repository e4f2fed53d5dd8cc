// Runs the threads of one threadgroup on one core: each on a fiber, in turn, until it has to wait for the others.
#pragma once

#include "abi/dispatch.h"
#include "support/pages.h"

#include <boost/context/detail/fcontext.hpp>

#include <cstdint>
#include <vector>

namespace ingot::devices {

class Threadgroup {
public:
    /// Does all allocating, so that `run` can be abandoned at a fault. Threads that never wait need no fibers.
    void prepare(abi::ReferenceEntry entry, const abi::DispatchHeader* header, bool needsFibers);
    /// False if its threads ended up waiting for each other in a way that can never end.
    bool run(const abi::Extent& position);

private:
    // Boost's bare contexts, because its `fiber` unwinds a stack that is destroyed, and kernels cannot be unwound.
    using Context = boost::context::detail::fcontext_t;

    enum class State : std::uint8_t { Runnable, AtBarrier, AtExchange, Finished };

    struct Thread : abi::ReferenceThread {
        Threadgroup* owner = nullptr;
        Context context = nullptr;
        State state = State::Runnable;
        bool isBallot = false;
        std::uint32_t mask = 0;
        std::uint32_t value = 0;
        std::uint32_t sourceLane = 0;
        std::uint32_t result = 0;
    };

    static void start(boost::context::detail::transfer_t transfer);
    static std::uint32_t exchange(abi::ReferenceThread* thread, bool isBallot, std::uint32_t mask, std::uint32_t value,
                                  std::uint32_t sourceLane);
    static void suspend(abi::ReferenceThread* thread, State state);
    bool schedule();
    void completeExchange(const Thread& last);

    abi::ReferenceEntry entry_ = nullptr;
    const abi::DispatchHeader* header_ = nullptr;
    bool needsFibers_ = false;
    std::vector<Thread> threads_;
    std::vector<std::uint32_t> arrived_;  // For each SIMD-group, the lanes that are at an exchange.
    Pages memory_{2 * abi::maxThreadgroupBytes};
    std::vector<Pages> stacks_;
    Context scheduler_ = nullptr;
};

}  // namespace ingot::devices
