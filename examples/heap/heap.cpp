// A chain of twenty kernels, each with an output buffer of its own, in a heap that has room for only two.
#include "../example.h"

#include <numeric>
#include <vector>

namespace {

void chain(const example::Context& context) {
    constexpr int stages = 20;
    const std::size_t count = context.isSlow() ? 2048 : 262'144;
    const std::size_t bytes = count * sizeof(std::uint32_t);
    MTL::Buffer* values = context.buffer<std::uint32_t>(count);
    auto* contents = example::contents<std::uint32_t>(values);
    std::iota(contents, contents + count, 0);
    std::vector<std::uint32_t> expected(contents, contents + count);

    MTL::HeapDescriptor* descriptor = MTL::HeapDescriptor::alloc()->init()->autorelease();
    descriptor->setSize(2 * context.device->heapBufferSizeAndAlign(bytes, MTL::ResourceStorageModePrivate).size);
    descriptor->setStorageMode(MTL::StorageModePrivate);
    descriptor->setHazardTrackingMode(MTL::HazardTrackingModeTracked);
    MTL::Heap* heap = context.device->newHeap(descriptor)->autorelease();

    MTL::ComputePipelineState* pipeline = context.pipeline("add_neighbour");
    context.run([&](MTL::ComputeCommandEncoder* encoder) {
        encoder->setComputePipelineState(pipeline);
        MTL::Buffer* from = values;
        for (int stage = 1; stage <= stages; ++stage) {
            MTL::Buffer* to = stage == stages ? values : heap->newBuffer(bytes, heap->resourceOptions())->autorelease();
            example::check(to != nullptr, "the heap is full");
            encoder->setBuffer(from, 0, 0);
            encoder->setBuffer(to, 0, 1);
            encoder->dispatchThreads(MTL::Size(count, 1, 1), MTL::Size(256, 1, 1));
            // Its last reader is encoded, so a later stage may have its bytes.
            if (from != values) from->makeAliasable();
            from = to;
        }
    });

    for (int stage = 0; stage < stages; ++stage) {
        for (std::size_t i = count - 1; i > 0; --i) expected[i] += expected[i - 1];
    }
    example::check(std::equal(expected.begin(), expected.end(), contents), "the result is wrong");
    std::printf("  %s: %d temporaries of %zu KiB in a heap of %zu KiB\n", context.name(), stages - 1, bytes / 1024,
                static_cast<std::size_t>(heap->size()) / 1024);
}

}  // namespace

int main() {
    return example::onEachDevice("Temporaries from a heap", chain);
}
