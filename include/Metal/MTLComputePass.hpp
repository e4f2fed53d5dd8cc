#pragma once

#include "MTLCommandBuffer.hpp"

namespace MTL {

/// Where to put the timestamps of an encoder's start and end. Both are `CounterDontSample` by default.
class ComputePassSampleBufferAttachmentDescriptor : public NS::Copying<ComputePassSampleBufferAttachmentDescriptor> {
public:
    static ComputePassSampleBufferAttachmentDescriptor* alloc();
    ComputePassSampleBufferAttachmentDescriptor* init() { return this; }

    CounterSampleBuffer* sampleBuffer() const;
    void setSampleBuffer(const CounterSampleBuffer* samples);
    NS::UInteger startOfEncoderSampleIndex() const;
    void setStartOfEncoderSampleIndex(NS::UInteger index);
    NS::UInteger endOfEncoderSampleIndex() const;
    void setEndOfEncoderSampleIndex(NS::UInteger index);
};

/// Holds four attachments.
class ComputePassSampleBufferAttachmentDescriptorArray
    : public NS::Referencing<ComputePassSampleBufferAttachmentDescriptorArray> {
public:
    ComputePassSampleBufferAttachmentDescriptor* object(NS::UInteger index);
    void setObject(const ComputePassSampleBufferAttachmentDescriptor* attachment, NS::UInteger index);
};

class ComputePassDescriptor : public NS::Copying<ComputePassDescriptor> {
public:
    static ComputePassDescriptor* computePassDescriptor() { return alloc()->autorelease(); }
    static ComputePassDescriptor* alloc();
    ComputePassDescriptor* init() { return this; }

    DispatchType dispatchType() const;
    void setDispatchType(DispatchType type);
    ComputePassSampleBufferAttachmentDescriptorArray* sampleBufferAttachments() const;
};

}  // namespace MTL
