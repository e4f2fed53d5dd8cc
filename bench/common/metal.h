// Ingot as the benchmarks use it: through metal-cpp alone, like any other program.
#pragma once

#include <Metal/Metal.hpp>

#include <functional>
#include <span>
#include <string>

namespace ingot::bench {

using Buffer = NS::SharedPtr<MTL::Buffer>;
using Pipeline = NS::SharedPtr<MTL::ComputePipelineState>;
using Encode = std::function<void(MTL::ComputeCommandEncoder*)>;

std::string readShader(const std::string& fileName);

template <class T>
std::span<T> view(const Buffer& buffer) {
    return {static_cast<T*>(buffer->contents()), buffer->length() / sizeof(T)};
}

/// The default device, and a queue on it.
class Metal {
public:
    Metal();

    [[nodiscard]] MTL::Device* device() const { return device_.get(); }
    [[nodiscard]] Pipeline pipeline(const std::string& fileName, const std::string& kernel) const;
    [[nodiscard]] Buffer buffer(std::size_t bytes, MTL::ResourceOptions options = MTL::ResourceStorageModeShared) const;
    /// A shared copy of a private buffer.
    [[nodiscard]] Buffer download(const Buffer& buffer) const;

    [[nodiscard]] NS::SharedPtr<MTL::CommandBuffer> commit(const Encode& encode) const;
    /// Encodes, commits and waits. Returns the seconds that the device reports for the kernels.
    double run(const Encode& encode) const;

private:
    NS::SharedPtr<MTL::Device> device_;
    NS::SharedPtr<MTL::CommandQueue> queue_;
};

/// Waits, and throws the command buffer's error if it has one.
void finish(MTL::CommandBuffer* commandBuffer);

/// Sets the pipeline, and binds the buffers from index 0.
void bind(MTL::ComputeCommandEncoder* encoder, const Pipeline& pipeline, std::initializer_list<MTL::Buffer*> buffers);

}  // namespace ingot::bench
