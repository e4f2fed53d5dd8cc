#pragma once

#include "metal/command_buffer.h"

#include <string>
#include <vector>

namespace ingot::metal {

template <>
struct State<MTL::CommandEncoder> : DeviceObject {
    /// Throws if the command buffer cannot take another encoder now.
    explicit State(State<MTL::CommandBuffer>& buffer);
    ~State() override;

    [[nodiscard]] std::string_view labelText() const override;
    void report(const Error& error) override { stateOf(owner)->report(error); }

    /// Throws once the encoder has ended.
    runtime::CommandList& commands();
    /// Tells the command list what to call the next commands in errors.
    void updateDebugName();
    /// Takes the timestamps that a pass descriptor asks for: some now, the others in `end`.
    void attach(const MTL::ComputePassSampleBufferAttachmentDescriptorArray* attachments);
    void end();

    struct Sample {
        Ref<MTL::CounterSampleBuffer> buffer;
        NS::UInteger index;
    };

    Ref<MTL::CommandBuffer> owner;
    std::vector<std::string> debugGroups;
    std::vector<Sample> samplesAtEnd;
};

inline runtime::Size sizeOf(const MTL::Size& size) { return {size.width, size.height, size.depth}; }

}  // namespace ingot::metal
