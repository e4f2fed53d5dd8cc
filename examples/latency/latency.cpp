// What a small dispatch costs, against the number of them that share a command buffer.
#include "../example.h"

namespace {

void measure(const example::Context& context) {
    constexpr std::size_t width = 64;
    MTL::Buffer* counters = context.buffer<std::uint32_t>(width);
    MTL::ComputePipelineState* pipeline = context.pipeline("increment");
    std::uint32_t dispatched = 0;
    const auto roundTrip = [&](std::uint32_t batch) {
        dispatched += batch;
        context.run([&](MTL::ComputeCommandEncoder* encoder) {
            encoder->setComputePipelineState(pipeline);
            encoder->setBuffer(counters, 0, 0);
            for (std::uint32_t i = 0; i < batch; ++i)
                encoder->dispatchThreads(MTL::Size(width, 1, 1), MTL::Size(width, 1, 1));
        });
    };
    roundTrip(1);  // The first dispatch generates the code.

    std::printf("  %s\n", context.name());
    const std::uint32_t total = context.isSlow() ? 1000 : 10'000;
    for (const std::uint32_t batch : {1, 10, 100, 1000}) {
        const std::uint32_t trips = total / batch;
        const double seconds = example::secondsOf([&] {
            for (std::uint32_t trip = 0; trip < trips; ++trip) roundTrip(batch);
        });
        std::printf("    %4u in a command buffer: %9.2f us a round trip, %7.2f us a dispatch\n", batch,
                    seconds / trips * 1e6, seconds / total * 1e6);
    }
    const auto* counts = example::contents<std::uint32_t>(counters);
    example::check(std::count(counts, counts + width, dispatched) == width, "some dispatches were lost");
}

}  // namespace

int main() {
    return example::onEachDevice("Latency against batch size", measure);
}
