// Keeps the device busy: the host fills the next batch while up to three earlier ones are still in flight.
#include "../example.h"

#include <array>

namespace {

constexpr std::uint32_t batches = 60;

std::uint32_t inputAt(std::uint32_t batch, std::size_t i) {
    return static_cast<std::uint32_t>(i * (batch + 1));
}

std::uint32_t expectedTotal(std::size_t i) {
    std::uint32_t total = 0;
    for (std::uint32_t batch = 0; batch < batches; ++batch) {
        std::uint32_t value = inputAt(batch, i);
        for (int round = 0; round < 64; ++round) value = (value ^ (value >> 15U)) * 2654435761U;
        total += value;
    }
    return total;
}

double stream(const example::Context& context, MTL::ComputePipelineState* pipeline, std::uint32_t inFlight) {
    const std::size_t count = context.isSlow() ? 256 : 65'536;
    MTL::Buffer* totals = context.buffer<std::uint32_t>(count);
    std::array<MTL::Buffer*, 3> ring{};
    for (MTL::Buffer*& slot : ring) slot = context.buffer<std::uint32_t>(count);

    // Counts the slots of the ring that the device has finished with.
    dispatch_semaphore_t freeSlots = dispatch_semaphore_create(inFlight);
    const double seconds = example::secondsOf([&] {
        MTL::CommandBuffer* commandBuffer = nullptr;
        for (std::uint32_t batch = 0; batch < batches; ++batch) {
            dispatch_semaphore_wait(freeSlots, DISPATCH_TIME_FOREVER);
            MTL::Buffer* slot = ring[batch % inFlight];
            auto* input = example::contents<std::uint32_t>(slot);
            for (std::size_t i = 0; i < count; ++i) input[i] = inputAt(batch, i);

            commandBuffer = context.queue->commandBuffer();
            MTL::ComputeCommandEncoder* encoder = commandBuffer->computeCommandEncoder();
            encoder->setComputePipelineState(pipeline);
            encoder->setBuffer(slot, 0, 0);
            encoder->setBuffer(totals, 0, 1);
            encoder->dispatchThreads(MTL::Size(count, 1, 1), MTL::Size(256, 1, 1));
            encoder->endEncoding();
            commandBuffer->addCompletedHandler([=](MTL::CommandBuffer*) { dispatch_semaphore_signal(freeSlots); });
            commandBuffer->commit();
        }
        commandBuffer->waitUntilCompleted();
    });
    dispatch_release(freeSlots);

    const auto* results = example::contents<std::uint32_t>(totals);
    for (std::size_t i = 0; i < count; i += 61) example::check(results[i] == expectedTotal(i), "a total is wrong");
    return seconds;
}

void compare(const example::Context& context) {
    MTL::ComputePipelineState* pipeline = context.pipeline("accumulate");
    const double one = example::bestOfThree([&] { return stream(context, pipeline, 1); });
    const double three = example::bestOfThree([&] { return stream(context, pipeline, 3); });
    std::printf("  %s: %.2f ms with one in flight, %.2f ms with three\n", context.name(), one * 1e3, three * 1e3);
}

}  // namespace

int main() {
    return example::onEachDevice("Three command buffers in flight", compare);
}
