#include <metal_stdlib>
using namespace metal;

kernel void scale(device float* values, constant float& by, uint i [[thread_position_in_grid]]) {
    values[i] *= by;
}

kernel void shape(device uint* seen, uint3 grid [[threads_per_grid]], uint3 group [[dispatch_threads_per_threadgroup]],
                  uint3 at [[thread_position_in_grid]]) {
    if (any(at != 0)) return;
    for (int axis = 0; axis < 3; ++axis) {
        seen[axis] = grid[axis];
        seen[3 + axis] = group[axis];
    }
}

kernel void reverse(device int* values, threadgroup int* scratch, uint i [[thread_index_in_threadgroup]],
                    uint count [[threads_per_threadgroup]]) {
    scratch[i] = values[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    values[i] = scratch[count - 1 - i];
}

constant bool shifted [[function_constant(0)]];
constant short2 steps [[function_constant(7)]];

kernel void shift(device int* values, constant int& amount [[function_constant(shifted)]]) {
    values[0] = steps.x * 100 + steps.y + (shifted ? amount : 0);
}

struct Particle {
    uint id;
    float3 position;
    half weights[2];
};

kernel void drift(device Particle* particles, uint i [[thread_position_in_grid]]) {
    particles[i].position += float(particles[i].id * particles[i].weights[1]);
}

kernel void cycle(device float3* points, uint i [[thread_position_in_grid]]) {
    points[i] = points[i].zxy;
}

kernel void transform(constant float2x3& matrix, constant float2& vector, device float3& result) {
    result = matrix * vector;
}

kernel void narrow(device half* halves, device bfloat* bfloats, device char* chars, device ulong* longs) {}

[[max_total_threads_per_threadgroup(64)]] kernel void small(device uint* sizes, uint size [[dispatch_threads_per_threadgroup]]) {
    sizes[0] = size;
}

kernel void endless(volatile device uint* flag) {
    while (flag[0] == 0) {}
}

kernel void wild(device float* values, constant ulong& index) {
    values[index] = 1;
}
