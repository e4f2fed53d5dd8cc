#include <metal_stdlib>
using namespace metal;

constant constexpr uint groupSize = 256;

// The sum over a threadgroup, which only its first thread receives.
static float groupSum(float value, threadgroup float* partial, uint thread_index) {
    value = simd_sum(value);
    if (thread_index % 32 == 0) partial[thread_index / 32] = value;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    return simd_sum(thread_index < groupSize / 32 ? partial[thread_index] : 0.0f);
}

// Adds the mean of (value - centre)^Power to `moment`. Each threadgroup takes one stretch of the values.
template <int Power>
kernel void add_moment(const device float* values [[buffer(0)]],
                       constant uint& count [[buffer(1)]],
                       const device float& centre [[buffer(2)]],
                       device atomic_float& moment [[buffer(3)]],
                       uint group [[threadgroup_position_in_grid]],
                       uint groups [[threadgroups_per_grid]],
                       uint thread_index [[thread_index_in_threadgroup]]) {
    const uint stretch = (count + groups - 1) / groups;
    const uint end = min(count, (group + 1) * stretch);
    float sum = 0;
    for (uint i = group * stretch + thread_index; i < end; i += groupSize) {
        const float distance = values[i] - centre;
        sum += Power == 1 ? distance : distance * distance;
    }

    threadgroup float partial[groupSize / 32];
    sum = groupSum(sum, partial, thread_index);
    if (thread_index == 0) atomic_fetch_add_explicit(&moment, sum / count, memory_order_relaxed);
}

template [[host_name("add_mean")]] kernel decltype(add_moment<1>) add_moment<1>;
template [[host_name("add_variance")]] kernel decltype(add_moment<2>) add_moment<2>;
