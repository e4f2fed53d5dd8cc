#include <metal_stdlib>
using namespace metal;

// One stage of a chain: each value is added to its left neighbour.
kernel void add_neighbour(const device uint* from [[buffer(0)]],
                          device uint* to [[buffer(1)]],
                          uint i [[thread_position_in_grid]]) {
    to[i] = from[i] + (i > 0 ? from[i - 1] : 0);
}
