// Kernels so small that the runtime around them is what gets measured.
#include <metal_stdlib>
using namespace metal;

kernel void serial_sum(device float* out, device const float* values) {
    float sum = 0;
    for (int i = 0; i < 1024; i++) sum += values[i];
    *out = sum;
}

kernel void parallel_sum(device float* out, device const float* values, uint t [[thread_index_in_threadgroup]]) {
    threadgroup float sums[32];
    float sum = simd_sum(values[t]);
    if (t % 32 == 0) sums[t / 32] = sum;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (t >= 32) return;
    sum = simd_sum(sums[t]);
    if (t == 0) *out = sum;
}

kernel void increment(device uint* counts, uint i [[thread_position_in_grid]]) {
    counts[i] += 1;
}

kernel void scramble(device uint* state, constant uint& turns) {
    uint x = *state;
    for (uint turn = 0; turn < turns; ++turn) x = (x ^ x >> 15) * 2654435761u + 1;
    *state = x;
}

kernel void copy_word(device uint* to, device const uint* from, constant uint2& at) {
    to[at.x] = from[at.y];
}

kernel void fill_factors(device float* a, device float* b, uint i [[thread_position_in_grid]]) {
    a[i] = i % 4093;
    b[i] = i % 2039;
}
