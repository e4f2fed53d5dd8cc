// Four threads encode and commit at once. `enqueue` has fixed the order in which their command buffers run.
#include "../example.h"

#include <thread>
#include <vector>

namespace {

void encodeInParallel(const example::Context& context) {
    constexpr std::uint32_t threadCount = 4;
    constexpr std::uint32_t stepsEach = 250;
    constexpr std::size_t width = 64;
    MTL::Buffer* buffer = context.buffer<std::uint32_t>(width);
    MTL::ComputePipelineState* pipeline = context.pipeline("fold");

    MTL::CommandBuffer* last = nullptr;
    std::vector<std::thread> threads;
    for (std::uint32_t part = 0; part < threadCount; ++part) {
        last = context.queue->commandBuffer();
        last->enqueue();
        threads.emplace_back([=, commandBuffer = last] {
            const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
            MTL::ComputeCommandEncoder* encoder = commandBuffer->computeCommandEncoder();
            encoder->setComputePipelineState(pipeline);
            encoder->setBuffer(buffer, 0, 0);
            for (std::uint32_t step = part * stepsEach; step < (part + 1) * stepsEach; ++step) {
                encoder->setBytes(&step, sizeof step, 1);
                encoder->dispatchThreads(MTL::Size(width, 1, 1), MTL::Size(width, 1, 1));
            }
            encoder->endEncoding();
            commandBuffer->commit();
        });
    }
    for (std::thread& thread : threads) thread.join();
    last->waitUntilCompleted();

    std::uint32_t expected = 0;
    for (std::uint32_t step = 0; step < threadCount * stepsEach; ++step) expected = (expected * 31) + step;
    const auto* values = example::contents<std::uint32_t>(buffer);
    example::check(std::count(values, values + width, expected) == width, "the steps ran out of order");
    std::printf("  %s: %u dispatches from %u threads ran in order\n", context.name(), threadCount * stepsEach,
                threadCount);
}

}  // namespace

int main() {
    return example::onEachDevice("Encoding from several threads", encodeInParallel);
}
