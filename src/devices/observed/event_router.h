// Receives a dispatch's raw events, tells the observer, and carries out the accesses that are within bounds.
#pragma once

#include "devices/observed/object_table.h"

namespace ingot::devices {

class EventRouter {
public:
    /// Must be made in a frame above the kernel's.
    EventRouter(runtime::Observer& observer, const runtime::ObservedDispatch& dispatch, std::span<std::byte> workspace);

    [[nodiscard]] abi::EventSink sink();
    void beginGroup(const runtime::ObservedGroup& group);

private:
    void deliver(std::uint32_t site, std::uint32_t simdgroup, std::uint32_t mask, std::uint64_t* a,
                 const std::uint64_t* b);
    void access(const runtime::ObservedEvent& event, const ObjectTable::Entry* object, std::uint64_t* a,
                const std::uint64_t* b);
    [[nodiscard]] bool isKernelsOwn(std::uint64_t address, const abi::Site& site) const;

    runtime::Observer& observer_;
    const runtime::ObservedDispatch& dispatch_;
    std::span<std::byte> workspace_;
    ObjectTable objects_;
    std::vector<runtime::BarrierArrival> waiting_;
    std::uint64_t spare_ = 0;  ///< What an atomic operation that is out of bounds gets instead.
};

}  // namespace ingot::devices
