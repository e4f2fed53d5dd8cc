// Multiplies two arrays, one element to a thread.
#include "../example.h"

#include <vector>

namespace {

void multiply(const example::Context& context) {
    const std::size_t count = context.isSlow() ? 100'000 : 16'000'000;
    MTL::Buffer* leftBuffer = context.buffer<float>(count);
    MTL::Buffer* rightBuffer = context.buffer<float>(count);
    MTL::Buffer* resultBuffer = context.buffer<float>(count);
    auto* left = example::contents<float>(leftBuffer);
    auto* right = example::contents<float>(rightBuffer);
    for (std::size_t i = 0; i < count; ++i) {
        left[i] = static_cast<float>(i % 1009) * 0.25F;
        right[i] = 3.5F - static_cast<float>(i % 13);
    }

    MTL::ComputePipelineState* pipeline = context.pipeline("product");
    const double seconds = example::bestOfThree([&] {
        return context.run([&](MTL::ComputeCommandEncoder* encoder) {
            encoder->setComputePipelineState(pipeline);
            encoder->setBuffer(leftBuffer, 0, 0);
            encoder->setBuffer(rightBuffer, 0, 1);
            encoder->setBuffer(resultBuffer, 0, 2);
            encoder->dispatchThreads(MTL::Size(count, 1, 1),
                                     MTL::Size(pipeline->maxTotalThreadsPerThreadgroup(), 1, 1));
        });
    });

    std::vector<float> expected(count);
    const double plainSeconds = example::bestOfThree([&] {
        return example::secondsOf([&] {
            for (std::size_t i = 0; i < count; ++i) expected[i] = left[i] * right[i];
        });
    });
    example::check(std::equal(expected.begin(), expected.end(), example::contents<float>(resultBuffer)),
                   "the product is wrong");
    context.reportSpeedUp(std::to_string(count) + " floats", seconds, plainSeconds);
}

}  // namespace

int main() {
    return example::onEachDevice("Element-wise product", multiply);
}
