#pragma once

#include "metal/object.h"
#include "runtime/command_list.h"

#include <span>

namespace ingot::metal {

/// The memory that holds a timestamp for each sample. Throws unless it is `device`'s and has all of `range`.
const std::shared_ptr<runtime::Buffer>& samplesOf(const MTL::CounterSampleBuffer* samples, NS::Range range,
                                                  const MTL::Device* device);

/// Does nothing for `CounterDontSample`.
void recordSample(runtime::CommandList& commands, const MTL::Device* device, const MTL::CounterSampleBuffer* samples,
                  NS::UInteger index);

/// Empty for null.
std::span<const Ref<MTL::ComputePassSampleBufferAttachmentDescriptor>> attachmentsOf(
    const MTL::ComputePassSampleBufferAttachmentDescriptorArray* attachments);

}  // namespace ingot::metal
