// The shortest way from a kernel's source to its checked result.
#include "common/metal.h"

#include <algorithm>

int main() {
    using namespace ingot::bench;  // NOLINT(google-build-using-namespace)
    constexpr std::size_t count = 1024;
    const Metal metal;
    const Pipeline pipeline = metal.pipeline("ten_lines.metal", "smooth");
    const Buffer in = metal.buffer(count * sizeof(float));
    const Buffer out = metal.buffer(count * sizeof(float));
    std::ranges::fill(view<float>(in), 9);
    metal.run([&](MTL::ComputeCommandEncoder* encoder) {
        bind(encoder, pipeline, {out.get(), in.get()});
        encoder->dispatchThreads({count, 1, 1}, {256, 1, 1});
    });
    return std::ranges::all_of(view<float>(out), [](float x) { return std::abs(x - 3) < 1e-5F; }) ? 0 : 1;
}
