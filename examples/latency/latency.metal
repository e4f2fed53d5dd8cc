#include <metal_stdlib>
using namespace metal;

kernel void increment(device uint* counters [[buffer(0)]], uint i [[thread_position_in_grid]]) {
    counters[i] += 1;
}
