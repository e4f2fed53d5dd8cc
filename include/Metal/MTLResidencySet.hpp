#pragma once

#include "MTLTypes.hpp"

namespace MTL {

class ResidencySetDescriptor : public NS::Copying<ResidencySetDescriptor> {
public:
    static ResidencySetDescriptor* alloc();
    ResidencySetDescriptor* init() { return this; }

    NS::String* label() const;
    void setLabel(const NS::String* label);
    NS::UInteger initialCapacity() const;
    void setInitialCapacity(NS::UInteger capacity);
};

/// Declares the buffers and heaps that kernels reach by address, without a binding.
class ResidencySet : public NS::Referencing<ResidencySet> {
public:
    Device* device() const;
    NS::String* label() const;

    void addAllocation(const Allocation* allocation) { addAllocations(&allocation, 1); }
    void addAllocations(const Allocation* const allocations[], NS::UInteger count);
    void removeAllocation(const Allocation* allocation) { removeAllocations(&allocation, 1); }
    void removeAllocations(const Allocation* const allocations[], NS::UInteger count);
    void removeAllAllocations();
    /// Makes the changes so far apply to the command buffers that are committed from now on.
    void commit();

    bool containsAllocation(const Allocation* allocation);
    NS::Array* allAllocations() const;
    NS::UInteger allocationCount() const;
    std::uint64_t allocatedSize() const;

    // Memory is never paged out of a device, so these have nothing to do.
    void requestResidency() {}
    void endResidency() {}
};

}  // namespace MTL
