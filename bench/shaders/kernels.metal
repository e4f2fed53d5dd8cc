// The kernels as a GPU programmer writes them. kernels.cl has the same ones in OpenCL.
#include <metal_stdlib>
using namespace metal;

// The grid's second dimension only repeats the work.
kernel void product(device float* out [[buffer(0)]], device const float* a [[buffer(1)]],
                    device const float* b [[buffer(2)]], uint2 at [[thread_position_in_grid]]) {
    out[at.x] = a[at.x] * b[at.x];
}

kernel void times_table(device float* out [[buffer(0)]], constant uint& columns [[buffer(4)]],
                        uint i [[thread_position_in_grid]]) {
    out[i] = (i / columns) * (i % columns);
}

kernel void variance(device float* out [[buffer(0)]], device const float* x [[buffer(1)]],
                     uint i [[thread_position_in_grid]], uint t [[thread_position_in_threadgroup]],
                     uint group [[threadgroup_position_in_grid]], uint size [[threads_per_threadgroup]]) {
    threadgroup float sums[1024];
    float error = x[i] - 0.5f;
    sums[t] = error * error;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint step = size / 2; step > 0; step >>= 1) {
        if (t < step) sums[t] += sums[t + step];
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    if (t == 0) out[group] = sums[0];
}

kernel void softmax(device float* out [[buffer(0)]], device const float* x [[buffer(1)]],
                    constant uint& columns [[buffer(4)]], uint group [[threadgroup_position_in_grid]],
                    uint lane [[thread_index_in_simdgroup]]) {
    uint row = group * columns;
    float peak = -1e30f, sum = 0;
    for (uint c = lane; c < columns; c += 32) peak = fmax(peak, x[row + c]);
    peak = simd_max(peak);
    for (uint c = lane; c < columns; c += 32) {
        float e = exp(x[row + c] - peak);
        out[row + c] = e;
        sum += e;
    }
    float scale = 1 / simd_sum(sum);
    for (uint c = lane; c < columns; c += 32) out[row + c] *= scale;
}

kernel void matmul(device float* out [[buffer(0)]], device const float* a [[buffer(1)]],
                   device const float* b [[buffer(2)]], constant uint& n [[buffer(3)]],
                   uint2 at [[thread_position_in_grid]], uint2 local [[thread_position_in_threadgroup]]) {
    threadgroup float a_tile[16][16], b_tile[16][16];
    float sum = 0;
    for (uint base = 0; base < n; base += 16) {
        a_tile[local.y][local.x] = a[at.y * n + base + local.x];
        b_tile[local.y][local.x] = b[(base + local.y) * n + at.x];
        threadgroup_barrier(mem_flags::mem_threadgroup);
        for (uint k = 0; k < 16; k++) sum += a_tile[local.y][k] * b_tile[k][local.x];
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    out[at.y * n + at.x] = sum;
}

kernel void mandelbrot(device float* out [[buffer(0)]], constant uint& n [[buffer(3)]],
                       constant uint& limit [[buffer(4)]], uint2 at [[thread_position_in_grid]]) {
    float step = 3.0f / n, cr = at.x * step - 2.0f, ci = at.y * step - 1.5f, zr = 0, zi = 0;
    uint turns = 0;
    for (; turns < limit && zr * zr + zi * zi <= 4.0f; turns++) {
        float next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
    }
    out[at.y * n + at.x] = turns;
}

kernel void stencil(device float* out [[buffer(0)]], device const float* in [[buffer(1)]],
                    constant int& n [[buffer(3)]], uint2 at [[thread_position_in_grid]]) {
    int x = at.x, y = at.y, last = n - 1;
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) sum += in[clamp(y + dy, 0, last) * n + clamp(x + dx, 0, last)];
    }
    out[y * n + x] = sum * (1.0f / 9);
}

kernel void scatter(device atomic_uint* bins [[buffer(0)]], device const uint* indices [[buffer(1)]],
                    device const uint* values [[buffer(2)]], uint i [[thread_position_in_grid]]) {
    atomic_fetch_add_explicit(&bins[indices[i]], values[i], memory_order_relaxed);
}
