#include "metal/call.h"
#include "metal/counters.h"
#include "metal/encoder.h"
#include "metal/indirect_commands.h"
#include "metal/resource.h"

namespace ingot::metal {

template <>
struct State<MTL::BlitCommandEncoder> : State<MTL::CommandEncoder> {
    using State<MTL::CommandEncoder>::State;
};

}  // namespace ingot::metal

using namespace ingot::metal;

namespace MTL {

BlitCommandEncoder* CommandBuffer::blitCommandEncoder() {
    return call(this, [](auto& self) { return make<BlitCommandEncoder>(self)->autorelease(); });
}

BlitCommandEncoder* CommandBuffer::blitCommandEncoder(const BlitPassDescriptor* descriptor) {
    BlitCommandEncoder* encoder = blitCommandEncoder();
    call(encoder, [&](auto& self) { self.attach(descriptor->sampleBufferAttachments()); });
    return encoder;
}

void BlitCommandEncoder::copyFromBuffer(const Buffer* source, NS::UInteger sourceOffset, const Buffer* destination,
                                        NS::UInteger destinationOffset, NS::UInteger size) {
    call(this, [&](auto& self) {
        const auto& from = memoryOf(source, "source", self.device);
        const auto& to = memoryOf(destination, "destination", self.device);
        self.commands().copy(from, sourceOffset, to, destinationOffset, size);
    });
}

void BlitCommandEncoder::fillBuffer(const Buffer* buffer, NS::Range range, std::uint8_t value) {
    call(this, [&](auto& self) {
        const auto& memory = memoryOf(buffer, "buffer", self.device);
        naming(buffer, [&] { self.commands().fill(memory, range.location, range.length, value); });
    });
}

void BlitCommandEncoder::synchronizeResource(const Resource* resource) {
    call(this, [&](auto& self) {
        self.commands();
        memoryOf(resource, "resource", self.device);
    });
}

void BlitCommandEncoder::resolveCounters(const CounterSampleBuffer* samples, NS::Range range, const Buffer* destination,
                                         NS::UInteger destinationOffset) {
    call(this, [&](auto& self) {
        constexpr NS::UInteger each = sizeof(CounterResultTimestamp);
        const auto& from = samplesOf(samples, range, self.device);
        const auto& to = memoryOf(destination, "destination", self.device);
        self.commands().copy(from, range.location * each, to, destinationOffset, range.length * each);
    });
}

void BlitCommandEncoder::resetCommandsInBuffer(const IndirectCommandBuffer* commands, NS::Range range) {
    call(this, [&](auto& self) { resetIndirect(commands, range, self); });
}

void BlitCommandEncoder::copyIndirectCommandBuffer(const IndirectCommandBuffer* source, NS::Range range,
                                                   const IndirectCommandBuffer* destination,
                                                   NS::UInteger destinationIndex) {
    call(this, [&](auto& self) { copyIndirect(source, range, destination, destinationIndex, self); });
}

}  // namespace MTL
