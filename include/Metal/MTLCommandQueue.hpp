#pragma once

#include "MTLTypes.hpp"

namespace MTL {

class CommandQueueDescriptor : public NS::Copying<CommandQueueDescriptor> {
public:
    static CommandQueueDescriptor* alloc();
    CommandQueueDescriptor* init() { return this; }

    NS::UInteger maxCommandBufferCount() const;
    void setMaxCommandBufferCount(NS::UInteger count);
    LogState* logState() const;
    void setLogState(const LogState* state);
};

/// Runs its command buffers one after another, in the order that they were enqueued. Any thread may use it.
class CommandQueue : public NS::Referencing<CommandQueue> {
public:
    Device* device() const;
    NS::String* label() const;
    void setLabel(const NS::String* label);

    /// Blocks while the queue has its limit of unfinished command buffers, which is 64 by default.
    CommandBuffer* commandBuffer() { return commandBuffer(nullptr); }
    CommandBuffer* commandBuffer(const CommandBufferDescriptor* descriptor);
    CommandBuffer* commandBufferWithUnretainedReferences();

    void addResidencySet(const ResidencySet* set) { addResidencySets(&set, 1); }
    void addResidencySets(const ResidencySet* const sets[], NS::UInteger count);
    void removeResidencySet(const ResidencySet* set) { removeResidencySets(&set, 1); }
    void removeResidencySets(const ResidencySet* const sets[], NS::UInteger count);

    void insertDebugCaptureBoundary() {}
};

}  // namespace MTL
