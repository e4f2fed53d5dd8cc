// Runs a kernel from a library and an archive that lie in the working directory, and prints what it wrote.
#include <Metal/Metal.hpp>

int main() {
    MTL::Device* device = MTL::CreateSystemDefaultDevice();
    MTL::BinaryArchiveDescriptor* archive = MTL::BinaryArchiveDescriptor::alloc()->init();
    archive->setUrl(NS::URL::fileURLWithPath(MTLSTR("answer.archive")));
    MTL::ComputePipelineDescriptor* descriptor = MTL::ComputePipelineDescriptor::alloc()->init();
    descriptor->setComputeFunction(
        device->newLibrary(MTLSTR("answer.metallib"), nullptr)->newFunction(MTLSTR("answer")));
    descriptor->setBinaryArchives(NS::Array::array(device->newBinaryArchive(archive, nullptr)));

    MTL::Buffer* result = device->newBuffer(sizeof(int), MTL::ResourceStorageModeShared);
    MTL::CommandBuffer* commandBuffer = device->newCommandQueue()->commandBuffer();
    MTL::ComputeCommandEncoder* encoder = commandBuffer->computeCommandEncoder();
    encoder->setComputePipelineState(
        device->newComputePipelineState(descriptor, MTL::PipelineOptionNone, nullptr, nullptr));
    encoder->setBuffer(result, 0, 0);
    encoder->dispatchThreads({1, 1, 1}, {1, 1, 1});
    encoder->endEncoding();
    commandBuffer->commit();
    commandBuffer->waitUntilCompleted();
    std::printf("%d", *static_cast<int*>(result->contents()));
}
