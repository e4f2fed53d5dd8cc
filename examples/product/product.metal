#include <metal_stdlib>
using namespace metal;

kernel void product(const device float* left [[buffer(0)]],
                    const device float* right [[buffer(1)]],
                    device float* result [[buffer(2)]],
                    uint i [[thread_position_in_grid]]) {
    result[i] = left[i] * right[i];
}
