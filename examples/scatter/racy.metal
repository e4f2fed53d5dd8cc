// A histogram whose bins come out a little different on every GPU, and two repairs. Try each kernel with
//
//     ingot check racy.metal racy --grid 4096 --threadgroup 256 bins=zeros:64 samples=random:4096
#include <metal_stdlib>
using namespace metal;

constant constexpr uint binCount = 64;

uint binOf(float sample) {
    return min(uint(sample * binCount), binCount - 1);
}

kernel void racy(device uint* bins, const device float* samples, uint i [[thread_position_in_grid]]) {
    bins[binOf(samples[i])] += 1;
}

kernel void with_atomics(device atomic_uint* bins, const device float* samples, uint i [[thread_position_in_grid]]) {
    atomic_fetch_add_explicit(&bins[binOf(samples[i])], 1, memory_order_relaxed);
}

// Each threadgroup counts by itself first, so far fewer atomic operations reach device memory.
kernel void with_threadgroup_atomics(device atomic_uint* bins, const device float* samples,
                                     uint i [[thread_position_in_grid]], uint t [[thread_index_in_threadgroup]],
                                     uint size [[threads_per_threadgroup]]) {
    threadgroup atomic_uint counts[binCount];
    for (uint bin = t; bin < binCount; bin += size) atomic_store_explicit(&counts[bin], 0, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    atomic_fetch_add_explicit(&counts[binOf(samples[i])], 1, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint bin = t; bin < binCount; bin += size) {
        atomic_fetch_add_explicit(&bins[bin], atomic_load_explicit(&counts[bin], memory_order_relaxed),
                                  memory_order_relaxed);
    }
}
