// The descriptors of compute and blit passes.
#include "metal/call.h"
#include "metal/counters.h"
#include "metal/foundation.h"

#include <array>

namespace ingot::metal {

using Attachment = MTL::ComputePassSampleBufferAttachmentDescriptor;
using Attachments = MTL::ComputePassSampleBufferAttachmentDescriptorArray;

template <>
struct State<Attachment> : Descriptor<Attachment> {
    Ref<MTL::CounterSampleBuffer> samples;
    NS::UInteger start = MTL::CounterDontSample;
    NS::UInteger end = MTL::CounterDontSample;
};

template <>
struct State<Attachments> : Object {
    /// An attachment is made when it is first asked for.
    std::array<Ref<Attachment>, 4> attachments;
};

/// Copying a pass descriptor copies its attachments.
template <class Handle>
struct Pass : Descriptor<Handle> {
    Pass() = default;
    Pass(const Pass& other) : Descriptor<Handle>(other) {
        NS::UInteger index = 0;
        for (const auto& attachment : attachmentsOf(other.attachments.get())) {
            attachments->setObject(attachment.get(), index++);
        }
    }

    Ref<Attachments> attachments = makeRef<Attachments>();
};

template <>
struct State<MTL::ComputePassDescriptor> : Pass<MTL::ComputePassDescriptor> {
    MTL::DispatchType type = MTL::DispatchTypeSerial;
};

template <>
struct State<MTL::BlitPassDescriptor> : Pass<MTL::BlitPassDescriptor> {};

std::span<const Ref<Attachment>> attachmentsOf(const Attachments* attachments) {
    if (attachments == nullptr) return {};
    return stateOf(attachments)->attachments;
}

}  // namespace ingot::metal

using namespace ingot::metal;

Attachment* Attachment::alloc() { return make<Attachment>(); }
MTL::CounterSampleBuffer* Attachment::sampleBuffer() const { return get(this, &State<Attachment>::samples); }
NS::UInteger Attachment::startOfEncoderSampleIndex() const { return get(this, &State<Attachment>::start); }
void Attachment::setStartOfEncoderSampleIndex(NS::UInteger index) { set(this, &State<Attachment>::start, index); }
NS::UInteger Attachment::endOfEncoderSampleIndex() const { return get(this, &State<Attachment>::end); }
void Attachment::setEndOfEncoderSampleIndex(NS::UInteger index) { set(this, &State<Attachment>::end, index); }

void Attachment::setSampleBuffer(const CounterSampleBuffer* samples) {
    set(this, &State<Attachment>::samples, hold(samples));
}

Attachment* Attachments::object(NS::UInteger index) {
    return call(this, [&](auto& self) {
        checkRange({index, 1}, self.attachments.size(), "attachments");
        if (!self.attachments[index]) self.attachments[index] = makeRef<Attachment>();
        return self.attachments[index].get();
    });
}

void Attachments::setObject(const Attachment* attachment, NS::UInteger index) {
    call(this, [&](auto& self) {
        checkRange({index, 1}, self.attachments.size(), "attachments");
        self.attachments[index] = holdCopy(attachment);
    });
}

namespace MTL {

using Compute = State<ComputePassDescriptor>;

ComputePassDescriptor* ComputePassDescriptor::alloc() { return make<ComputePassDescriptor>(); }
DispatchType ComputePassDescriptor::dispatchType() const { return get(this, &Compute::type); }
void ComputePassDescriptor::setDispatchType(DispatchType type) { set(this, &Compute::type, type); }
Attachments* ComputePassDescriptor::sampleBufferAttachments() const { return get(this, &Compute::attachments); }

BlitPassDescriptor* BlitPassDescriptor::alloc() { return make<BlitPassDescriptor>(); }

Attachments* BlitPassDescriptor::sampleBufferAttachments() const {
    return get(this, &State<BlitPassDescriptor>::attachments);
}

}  // namespace MTL
