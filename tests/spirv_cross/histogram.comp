#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(std430, binding = 0) coherent buffer Totals {
    uint bins[16];
    int least;
    uint product;
};

shared uint partial[16];

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    uint t = gl_LocalInvocationIndex;
    if (t < 16) partial[t] = 0;
    barrier();
    atomicAdd(partial[at.x * at.y % 16], 1);
    atomicMin(least, int(at.x) - int(at.y));
    barrier();
    if (t < 16) atomicAdd(bins[t], partial[t]);
    if (t != 0) return;
    uint guess = 0, seen;
    while ((seen = atomicCompSwap(product, guess, guess * 3)) != guess) guess = seen;
}
