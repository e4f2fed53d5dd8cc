#pragma once

#include "MTLComputePass.hpp"

namespace MTL {

using BlitPassSampleBufferAttachmentDescriptor = ComputePassSampleBufferAttachmentDescriptor;
using BlitPassSampleBufferAttachmentDescriptorArray = ComputePassSampleBufferAttachmentDescriptorArray;

class BlitPassDescriptor : public NS::Copying<BlitPassDescriptor> {
public:
    static BlitPassDescriptor* blitPassDescriptor() { return alloc()->autorelease(); }
    static BlitPassDescriptor* alloc();
    BlitPassDescriptor* init() { return this; }

    BlitPassSampleBufferAttachmentDescriptorArray* sampleBufferAttachments() const;
};

}  // namespace MTL
