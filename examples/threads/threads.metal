#include <metal_stdlib>
using namespace metal;

// Folds a step's number into each value, in a way that any other order of the steps would change.
kernel void fold(device uint* values [[buffer(0)]],
                 constant uint& step [[buffer(1)]],
                 uint i [[thread_position_in_grid]]) {
    values[i] = values[i] * 31 + step;
}
