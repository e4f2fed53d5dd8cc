#pragma once

#include "metal/resource.h"
#include "runtime/archive.h"
#include "runtime/pipeline.h"

#include <memory>

namespace ingot::metal {

template <>
struct State<MTL::ComputePipelineState> : State<MTL::Allocation> {
    State(MTL::Device* owner, std::shared_ptr<const runtime::Pipeline> made)
        : State<MTL::Allocation>(owner), pipeline(std::move(made)) {}

    std::shared_ptr<const runtime::Pipeline> pipeline;
    bool supportsIndirect = false;
};

template <>
struct State<MTL::BinaryArchive> : DeviceObject {
    State(MTL::Device* owner, std::shared_ptr<runtime::Archive> loaded)
        : DeviceObject(owner), archive(std::move(loaded)) {}

    std::shared_ptr<runtime::Archive> archive;
};

std::shared_ptr<const runtime::Pipeline> createPipeline(const MTL::Device* device,
                                                        const MTL::ComputePipelineDescriptor* descriptor,
                                                        MTL::PipelineOption options);

/// The pipeline that a command for `device` refers to. Throws if it is null or another device's.
const std::shared_ptr<const runtime::Pipeline>& pipelineOf(const MTL::ComputePipelineState* state,
                                                           const MTL::Device* device);

}  // namespace ingot::metal
