#include <metal_stdlib>
using namespace metal;

constant constexpr uint side = 750;
constant constexpr uint binCount = 12288;

struct Matrix {
    half cells[side][side];
};

// Adds each cell's strength to the bin that its angle, from 0 to 1, falls into.
kernel void scatter(const device Matrix& angle [[buffer(0)]],
                    const device Matrix& strength [[buffer(1)]],
                    device atomic_float* bins [[buffer(2)]],
                    uint2 at [[thread_position_in_grid]]) {
    const half weight = strength.cells[at.y][at.x];
    const uint bin = uint(float(angle.cells[at.y][at.x]) * binCount);
    if (weight > 0.0h) atomic_fetch_add_explicit(&bins[bin], float(weight), memory_order_relaxed);
}
