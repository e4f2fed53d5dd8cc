// A fixture with a device, a queue and the kernels of kernels.metal. All that it makes is autoreleased.
#pragma once

#include <gmock/gmock.h>

#include <Metal/Metal.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace ingot::test {

using Values = std::vector<std::uint32_t>;

NS::String* text(const std::string& letters);
std::string read(const NS::String* string);
std::string messageOf(const NS::Error* error);
Values valuesOf(MTL::Buffer* buffer);

/// What `action` writes to standard error.
std::string printedBy(const std::function<void()>& action);

/// Null if it is absent.
MTL::Device* deviceNamed(const std::string& id);

template <class Descriptor>
Descriptor* fresh() {
    return Descriptor::alloc()->init()->autorelease();
}

class MetalTest : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override;

    [[nodiscard]] MTL::Buffer* buffer(const Values& values) const;
    [[nodiscard]] MTL::ComputePipelineDescriptor* describe(const std::string& kernel) const;
    [[nodiscard]] MTL::ComputePipelineState* pipeline(const std::string& kernel) const;
    [[nodiscard]] MTL::ComputePipelineState* pipeline(const MTL::Function* function) const;

    /// Appends the digit `step` to each value, in an encoder of its own.
    void fold(MTL::CommandBuffer* commandBuffer, MTL::Buffer* values, std::uint32_t step) const;
    /// Commits, waits, and expects success.
    static void finish(MTL::CommandBuffer* commandBuffer);
    void compute(const std::function<void(MTL::ComputeCommandEncoder*)>& encode) const;
    void blit(const std::function<void(MTL::BlitCommandEncoder*)>& encode) const;
    /// Runs one thread with `values` at index 0, and returns them.
    Values runOnce(MTL::ComputePipelineState* state, const Values& values) const;

    NS::SharedPtr<NS::AutoreleasePool> pool_ = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
    MTL::Device* device_ = nullptr;
    MTL::CommandQueue* queue_ = nullptr;
    MTL::Library* library_ = nullptr;
};

const MTL::Size one(1, 1, 1);

}  // namespace ingot::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define INGOT_METAL_SUITE(Suite)                                                       \
    class Suite : public MetalTest {};                                                 \
    INSTANTIATE_TEST_SUITE_P(Metal, Suite, testing::Values("reference", "cpu", "gpu"), \
                             [](const auto& each) { return each.param; })
// NOLINTEND(bugprone-macro-parentheses)
