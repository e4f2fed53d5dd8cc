#include <metal_stdlib>
using namespace metal;

constant uint exponent [[function_constant(0)]];

// The exponent is fixed when the pipeline is made, so the loop unrolls.
kernel void raise(device uint* values [[buffer(0)]], uint i [[thread_position_in_grid]]) {
    uint result = 1;
    for (uint step = 0; step < exponent; ++step) result *= values[i];
    values[i] = result;
}
