#include "common/metal.h"

#include "support/file.h"

#include <stdexcept>

namespace ingot::bench {
namespace {

[[noreturn]] void fail(const NS::Error* error) {
    throw std::runtime_error(error->localizedDescription()->utf8String());
}

NS::String* text(const std::string& string) {
    return NS::String::string(string.c_str(), NS::UTF8StringEncoding);
}

auto newPool() {
    return NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
}

}  // namespace

std::string readShader(const std::string& fileName) {
    return readFile(installRoot() / "share/ingot-bench" / fileName);
}

Metal::Metal()
    : device_(NS::TransferPtr(MTL::CreateSystemDefaultDevice())), queue_(NS::TransferPtr(device_->newCommandQueue())) {
    if (!queue_) throw std::runtime_error("the device is not available");
}

Pipeline Metal::pipeline(const std::string& fileName, const std::string& kernel) const {
    const auto pool = newPool();
    NS::Error* error = nullptr;
    const auto library = NS::TransferPtr(device_->newLibrary(text(readShader(fileName)), nullptr, &error));
    if (!library) fail(error);
    const auto function = NS::TransferPtr(library->newFunction(text(kernel)));
    Pipeline result = NS::TransferPtr(device_->newComputePipelineState(function.get(), &error));
    if (!result) fail(error);
    return result;
}

Buffer Metal::buffer(std::size_t bytes, MTL::ResourceOptions options) const {
    Buffer result = NS::TransferPtr(device_->newBuffer(bytes, options));
    if (!result) throw std::bad_alloc();
    return result;
}

Buffer Metal::download(const Buffer& buffer) const {
    const auto pool = newPool();
    Buffer copy = this->buffer(buffer->length());
    MTL::CommandBuffer* commandBuffer = queue_->commandBuffer();
    MTL::BlitCommandEncoder* encoder = commandBuffer->blitCommandEncoder();
    encoder->copyFromBuffer(buffer.get(), 0, copy.get(), 0, buffer->length());
    encoder->endEncoding();
    commandBuffer->commit();
    finish(commandBuffer);
    return copy;
}

NS::SharedPtr<MTL::CommandBuffer> Metal::commit(const Encode& encode) const {
    const auto pool = newPool();
    MTL::CommandBuffer* commandBuffer = queue_->commandBuffer();
    MTL::ComputeCommandEncoder* encoder = commandBuffer->computeCommandEncoder();
    encode(encoder);
    encoder->endEncoding();
    commandBuffer->commit();
    return NS::RetainPtr(commandBuffer);
}

double Metal::run(const Encode& encode) const {
    const auto commandBuffer = commit(encode);
    finish(commandBuffer.get());
    return commandBuffer->GPUEndTime() - commandBuffer->GPUStartTime();
}

void finish(MTL::CommandBuffer* commandBuffer) {
    commandBuffer->waitUntilCompleted();
    if (commandBuffer->status() == MTL::CommandBufferStatusError) fail(commandBuffer->error());
}

void bind(MTL::ComputeCommandEncoder* encoder, const Pipeline& pipeline, std::initializer_list<MTL::Buffer*> buffers) {
    encoder->setComputePipelineState(pipeline.get());
    NS::UInteger index = 0;
    for (MTL::Buffer* buffer : buffers) encoder->setBuffer(buffer, 0, index++);
}

}  // namespace ingot::bench
