// Receives a dispatch's raw events, tells the observer, and carries out the accesses that are within bounds.
#pragma once

#include "devices/observed/object_table.h"

#include <csetjmp>

namespace ingot::devices {

class EventRouter {
public:
    /// Must be made in a frame above the kernel's.
    EventRouter(runtime::Observer& observer, const runtime::ObservedDispatch& dispatch, std::span<std::byte> workspace);

    [[nodiscard]] abi::EventSink sink();
    /// Returns false once the dispatch has been stopped.
    bool runGroup(abi::CpuEntry entry, const abi::DispatchHeader* header, std::uint64_t item);
    /// The kernel is abandoned at its next iteration, however deep in calls that is.
    void stop() { stopped_ = true; }
    [[nodiscard]] bool overflowedStack() const { return overflowedStack_; }

private:
    void deliver(std::uint32_t site, std::uint32_t simdgroup, std::uint32_t mask, std::uint64_t* a,
                 const std::uint64_t* b);
    void iterate(const runtime::ObservedEvent& event);
    void access(const runtime::ObservedEvent& event, const ObjectTable::Entry* object, std::uint64_t* a,
                const std::uint64_t* b);
    [[nodiscard]] bool isKernelsOwn(std::uint64_t address, const abi::Site& site) const;

    runtime::Observer& observer_;
    const runtime::ObservedDispatch& dispatch_;
    std::span<std::byte> workspace_;
    ObjectTable objects_;
    std::vector<runtime::BarrierArrival> waiting_;
    bool stopped_ = false;
    bool overflowedStack_ = false;
    std::jmp_buf abandon_{};
    std::uint64_t spare_ = 0;  ///< What an atomic operation that is out of bounds gets instead.
};

}  // namespace ingot::devices
