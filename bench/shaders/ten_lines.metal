#include <metal_stdlib>
using namespace metal;

kernel void smooth(device float* out, device const float* in, uint i [[thread_position_in_grid]],
                   uint count [[threads_per_grid]]) {
    float left = in[max(i, 1u) - 1];
    float right = in[min(i + 1, count - 1)];
    float mean = (left + 2 * in[i] + right) / 4;
    out[i] = sqrt(mean);
}
