#include <metal_stdlib>
using namespace metal;

kernel void times_table(device float* table [[buffer(0)]],
                        constant uint& columns [[buffer(1)]],
                        uint i [[thread_position_in_grid]]) {
    table[i] = (i / columns) * (i % columns);
}
