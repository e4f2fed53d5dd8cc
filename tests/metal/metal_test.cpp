#include "metal/metal_test.h"

#include <cstdlib>

namespace ingot::test {

NS::String* text(const std::string& letters) {
    return NS::String::string(letters.c_str(), NS::UTF8StringEncoding);
}

std::string read(const NS::String* string) {
    return string == nullptr ? "(null)" : string->utf8String();
}

std::string messageOf(const NS::Error* error) {
    return read(error->localizedDescription());
}

Values valuesOf(MTL::Buffer* buffer) {
    const auto* first = static_cast<const std::uint32_t*>(buffer->contents());
    return {first, first + (buffer->length() / sizeof *first)};
}

std::string printedBy(const std::function<void()>& action) {
    testing::internal::CaptureStderr();
    action();
    return testing::internal::GetCapturedStderr();
}

MTL::Device* deviceNamed(const std::string& id) {
    setenv("INGOT_CACHE_DIR", TEST_FOLDER "/cache", /*overwrite=*/0);
    setenv("INGOT_DEVICE", id.c_str(), /*overwrite=*/1);
    return MTL::CreateSystemDefaultDevice();
}

void MetalTest::SetUp() {
    const std::string reason = printedBy([&] { device_ = deviceNamed(GetParam()); });
    if (device_ == nullptr && GetParam() == "gpu") GTEST_SKIP() << reason;
    queue_ = device_->newCommandQueue()->autorelease();
    library_ = device_->newDefaultLibrary()->autorelease();
    ASSERT_NE(library_, nullptr) << reason;
}

MTL::Buffer* MetalTest::buffer(const Values& values) const {
    return device_->newBuffer(values.data(), values.size() * sizeof values[0], MTL::ResourceStorageModeShared)
        ->autorelease();
}

MTL::ComputePipelineDescriptor* MetalTest::describe(const std::string& kernel) const {
    auto* descriptor = fresh<MTL::ComputePipelineDescriptor>();
    descriptor->setComputeFunction(library_->newFunction(text(kernel))->autorelease());
    return descriptor;
}

MTL::ComputePipelineState* MetalTest::pipeline(const std::string& kernel) const {
    return pipeline(describe(kernel)->computeFunction());
}

MTL::ComputePipelineState* MetalTest::pipeline(const MTL::Function* function) const {
    NS::Error* error = nullptr;
    MTL::ComputePipelineState* state = device_->newComputePipelineState(function, &error);
    EXPECT_NE(state, nullptr) << messageOf(error);
    return state->autorelease();
}

void MetalTest::fold(MTL::CommandBuffer* commandBuffer, MTL::Buffer* values, std::uint32_t step) const {
    MTL::ComputeCommandEncoder* encoder = commandBuffer->computeCommandEncoder();
    encoder->setComputePipelineState(pipeline("fold"));
    encoder->setBuffer(values, 0, 0);
    encoder->setBytes(&step, sizeof step, 1);
    encoder->dispatchThreads({values->length() / sizeof step, 1, 1}, {32, 1, 1});
    encoder->endEncoding();
}

void MetalTest::finish(MTL::CommandBuffer* commandBuffer) {
    commandBuffer->commit();
    commandBuffer->waitUntilCompleted();
    EXPECT_EQ(commandBuffer->status(), MTL::CommandBufferStatusCompleted) << messageOf(commandBuffer->error());
}

void MetalTest::compute(const std::function<void(MTL::ComputeCommandEncoder*)>& encode) const {
    MTL::CommandBuffer* commandBuffer = queue_->commandBuffer();
    MTL::ComputeCommandEncoder* encoder = commandBuffer->computeCommandEncoder();
    encode(encoder);
    encoder->endEncoding();
    finish(commandBuffer);
}

void MetalTest::blit(const std::function<void(MTL::BlitCommandEncoder*)>& encode) const {
    MTL::CommandBuffer* commandBuffer = queue_->commandBuffer();
    MTL::BlitCommandEncoder* encoder = commandBuffer->blitCommandEncoder();
    encode(encoder);
    encoder->endEncoding();
    finish(commandBuffer);
}

Values MetalTest::runOnce(MTL::ComputePipelineState* state, const Values& values) const {
    MTL::Buffer* bound = buffer(values);
    compute([&](MTL::ComputeCommandEncoder* encoder) {
        encoder->setComputePipelineState(state);
        encoder->setBuffer(bound, 0, 0);
        encoder->setBuffer(bound, 0, 1);
        encoder->dispatchThreads(one, one);
    });
    return valuesOf(bound);
}

}  // namespace ingot::test
