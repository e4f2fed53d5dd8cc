#include <metal_stdlib>
using namespace metal;

// Any other order of two of these gives another result.
kernel void fold(device uint* values, constant uint& step, uint i [[thread_position_in_grid]]) {
    values[i] = values[i] * 10 + step;
}

kernel void reverse(device uint* values, threadgroup uint* scratch, uint i [[thread_index_in_threadgroup]],
                    uint count [[threads_per_threadgroup]]) {
    threadgroup uint bias[4];
    bias[i % 4] = 100 * i;
    scratch[i] = values[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    values[i] = scratch[count - 1 - i] + bias[(count - 1) % 4];
}

constant uint first [[function_constant(0)]];
constant uint second [[function_constant(1)]];
constant uint3 triple [[function_constant(1700)]];
constant bool extra [[function_constant(3)]];

kernel void constants(device uint* values, constant uint& bonus [[function_constant(extra)]]) {
    values[3] = extra ? bonus + 2 : 0;
    values[0] = first;
    values[1] = second;
    values[2] = triple.z;
}

struct Sources {
    const device uint* parts[2];
    uint scale [[id(5)]];
    device uint* result;
    float2x3 unused;
};

kernel void gather(constant Sources& sources [[buffer(2)]], uint i [[thread_position_in_grid]]) {
    sources.result[i] = (sources.parts[0][i] + sources.parts[1][i]) * sources.scale;
}

fragment half4 shade() {
    return 1;
}

kernel void wild(device uint* values, constant ulong& index) {
    values[index] = 1;
}

kernel void endless(volatile device uint* flag) {
    while (flag[0] == 0) {}
}
