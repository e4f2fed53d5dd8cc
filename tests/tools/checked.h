// A fixture with the checking device and a queue. All that it makes is autoreleased.
#pragma once

#include <gmock/gmock.h>

#include <ingot/check.hpp>

#include <functional>
#include <set>
#include <string>

namespace ingot::test {

class CheckedTest : public testing::Test {
protected:
    static NS::String* text(const std::string& letters) {
        return NS::String::string(letters.c_str(), NS::UTF8StringEncoding);
    }

    static void require(const void* made, const NS::Error* error) {
        if (made == nullptr) throw std::runtime_error(error->localizedDescription()->utf8String());
    }

    [[nodiscard]] MTL::Library* compile(const std::string& source) const {
        NS::Error* error = nullptr;
        MTL::Library* library = device_->newLibrary(text(source), nullptr, &error);
        require(library, error);
        return library->autorelease();
    }

    [[nodiscard]] MTL::ComputePipelineState* pipeline(MTL::Function* function) const {
        NS::Error* error = nullptr;
        MTL::ComputePipelineState* state = device_->newComputePipelineState(function->autorelease(), &error);
        require(state, error);
        return state->autorelease();
    }

    [[nodiscard]] MTL::Buffer* buffer(MTL::ResourceOptions options = MTL::ResourceStorageModeShared) const {
        return device_->newBuffer(bufferBytes, options)->autorelease();
    }

    static std::vector<checking::Finding> finish(MTL::CommandBuffer* commandBuffer) {
        commandBuffer->commit();
        commandBuffer->waitUntilCompleted();
        if (const NS::Error* error = commandBuffer->error())
            ADD_FAILURE() << error->localizedDescription()->utf8String();
        return checking::takeFindings();
    }

    static constexpr NS::UInteger bufferBytes = 1024;

    NS::SharedPtr<NS::AutoreleasePool> pool_ = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
    MTL::Device* device_ = checking::device();
    MTL::CommandQueue* queue_ = device_->newCommandQueue()->autorelease();
};

inline std::string summarize(const checking::Finding& finding) {
    return (finding.isError ? "error: " : "warning: ") + finding.kind;
}

}  // namespace ingot::test
