#include <metal_stdlib>
using namespace metal;

// Adds a scrambled copy of one batch to the running totals.
kernel void accumulate(const device uint* batch [[buffer(0)]],
                       device uint* totals [[buffer(1)]],
                       uint i [[thread_position_in_grid]]) {
    uint value = batch[i];
    for (int round = 0; round < 64; ++round) value = (value ^ (value >> 15)) * 2654435761u;
    totals[i] += value;
}
