// Plain metal-cpp, for `ingot check --`: dispatches a racy kernel as many times as its first argument says, and then
// crashes if there is a second.
#include <Metal/Metal.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

NS::String* text(const char* letters) {
    return NS::String::string(letters, NS::UTF8StringEncoding);
}

}  // namespace

int main(int argc, char** argv) {
    const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
    MTL::Device* device = MTL::CreateSystemDefaultDevice()->autorelease();
    NS::Error* error = nullptr;
    MTL::Library* library =
        device->newLibrary(text("kernel void tally(device uint* total) {\n*total += 1; }"), nullptr, &error)
            ->autorelease();
    MTL::Function* function = library->newFunction(text("tally"))->autorelease();

    MTL::CommandBuffer* commandBuffer = device->newCommandQueue()->autorelease()->commandBuffer();
    MTL::ComputeCommandEncoder* encoder = commandBuffer->computeCommandEncoder();
    encoder->setLabel(text("statistics"));
    encoder->pushDebugGroup(text("\"total\" \x1b[2J"));
    encoder->setComputePipelineState(device->newComputePipelineState(function, &error)->autorelease());
    encoder->setBuffer(device->newBuffer(4, MTL::ResourceStorageModeShared)->autorelease(), 0, 0);
    for (int left = std::stoi(argv[1]); left > 0; --left)
        encoder->dispatchThreads(MTL::Size(64, 1, 1), MTL::Size(32, 1, 1));
    encoder->popDebugGroup();
    encoder->endEncoding();
    commandBuffer->commit();
    commandBuffer->waitUntilCompleted();

    std::puts("the program's own output");
    if (argc > 2) std::abort();
}
