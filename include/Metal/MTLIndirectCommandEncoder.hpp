#pragma once

#include "MTLTypes.hpp"

namespace MTL {

/// One slot of an `IndirectCommandBuffer`. It does nothing until it has been given a dispatch.
class IndirectComputeCommand : public NS::Referencing<IndirectComputeCommand> {
public:
    void setComputePipelineState(const ComputePipelineState* state);
    void setKernelBuffer(const Buffer* buffer, NS::UInteger offset, NS::UInteger index);
    void setThreadgroupMemoryLength(NS::UInteger length, NS::UInteger index);
    void concurrentDispatchThreadgroups(Size threadgroupsPerGrid, Size threadsPerThreadgroup);
    void concurrentDispatchThreads(Size threadsPerGrid, Size threadsPerThreadgroup);
    void reset();

    // The commands always run in order, as if each had a barrier.
    void setBarrier() {}
    void clearBarrier() {}
};

}  // namespace MTL
