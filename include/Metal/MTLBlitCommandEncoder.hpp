#pragma once

#include "MTLCommandEncoder.hpp"

namespace MTL {

class BlitCommandEncoder : public NS::Referencing<BlitCommandEncoder, CommandEncoder> {
public:
    void copyFromBuffer(const Buffer* source, NS::UInteger sourceOffset, const Buffer* destination,
                        NS::UInteger destinationOffset, NS::UInteger size);
    void fillBuffer(const Buffer* buffer, NS::Range range, std::uint8_t value);
    /// Not needed: the host sees the results once the command buffer has completed.
    void synchronizeResource(const Resource* resource);
    /// These two change the commands at once, not when the command buffer runs.
    void resetCommandsInBuffer(const IndirectCommandBuffer* commands, NS::Range range);
    void copyIndirectCommandBuffer(const IndirectCommandBuffer* source, NS::Range range,
                                   const IndirectCommandBuffer* destination, NS::UInteger destinationIndex);
    void optimizeIndirectCommandBuffer(const IndirectCommandBuffer*, NS::Range) {}
    /// Writes a `CounterResultTimestamp` for each sample.
    void resolveCounters(const CounterSampleBuffer* samples, NS::Range range, const Buffer* destination,
                         NS::UInteger destinationOffset);

    void copyFromTexture(...) INGOT_NO_TEXTURES;
    void generateMipmaps(...) INGOT_NO_TEXTURES;
};

}  // namespace MTL
