// The kernels of kernels.metal in OpenCL, all with one parameter list.
// TUNED is the help that PoCL's loop vectoriser wants: 64-bit indices and an unrolled inner loop.
#ifdef TUNED
typedef size_t Index;
typedef long SignedIndex;
#define UNROLL _Pragma("unroll")
#else
typedef uint Index;
typedef int SignedIndex;
#define UNROLL
#endif

#define KERNEL(name, T) kernel void name(global T* out, global const T* a, global const T* b, uint n, uint k)

KERNEL(product, float) {
    Index i = get_global_id(0);
    out[i] = a[i] * b[i];
}

KERNEL(times_table, float) {
    uint i = get_global_id(0);
    out[i] = (i / k) * (i % k);
}

KERNEL(variance, float) {
    local float sums[1024];
    Index t = get_local_id(0);
    float error = a[(Index)get_global_id(0)] - 0.5f;
    sums[t] = error * error;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (Index step = get_local_size(0) / 2; step > 0; step >>= 1) {
        if (t < step) sums[t] += sums[t + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0) out[get_group_id(0)] = sums[0];
}

#ifdef cl_khr_subgroups
__attribute__((intel_reqd_sub_group_size(32))) KERNEL(softmax, float) {
    Index lane = get_sub_group_local_id(), row = get_group_id(0) * k;
    float peak = -1e30f, sum = 0;
    for (Index c = lane; c < k; c += 32) peak = fmax(peak, a[row + c]);
    peak = sub_group_reduce_max(peak);
    for (Index c = lane; c < k; c += 32) {
        float e = exp(a[row + c] - peak);
        out[row + c] = e;
        sum += e;
    }
    float scale = 1 / sub_group_reduce_add(sum);
    for (Index c = lane; c < k; c += 32) out[row + c] *= scale;
}
#endif

KERNEL(matmul, float) {
    local float a_tile[16][16], b_tile[16][16];
    Index lx = get_local_id(0), ly = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (Index base = 0; base < n; base += 16) {
        a_tile[ly][lx] = a[y * n + base + lx];
        b_tile[ly][lx] = b[(base + ly) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (Index j = 0; j < 16; j++) sum += a_tile[ly][j] * b_tile[j][lx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[y * n + x] = sum;
}

KERNEL(mandelbrot, float) {
    uint x = get_global_id(0), y = get_global_id(1), turns = 0;
    float step = 3.0f / n, cr = x * step - 2.0f, ci = y * step - 1.5f, zr = 0, zi = 0;
    for (; turns < k && zr * zr + zi * zi <= 4.0f; turns++) {
        float next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
    }
    out[y * n + x] = turns;
}

KERNEL(stencil, float) {
    int side = n;
    SignedIndex x = get_global_id(0), y = get_global_id(1), first = 0, last = side - 1;
    if (x >= side || y >= side) return;
    float sum = 0;
#pragma unroll
    for (int dy = -1; dy <= 1; dy++) {
#pragma unroll
        for (int dx = -1; dx <= 1; dx++) sum += a[clamp(y + dy, first, last) * side + clamp(x + dx, first, last)];
    }
    out[y * side + x] = sum * (1.0f / 9);
}

KERNEL(scatter, uint) {
    uint i = get_global_id(0);
    atomic_add(&out[a[i]], b[i]);
}

KERNEL(serial_sum, float) {
    float sum = 0;
    for (int i = 0; i < 1024; i++) sum += a[i];
    *out = sum;
}
