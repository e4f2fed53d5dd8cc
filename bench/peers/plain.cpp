#include "peers/plain.h"

#include <algorithm>
#include <cmath>

namespace ingot::bench::plain {

using std::size_t;
using std::uint32_t;

void product(Problem p) {
    for (size_t i = 0; i < p.n; ++i) p.out[i] = p.a[i] * p.b[i];
}

void timesTable(Problem p) {
    for (uint32_t i = 0; i < p.n; ++i) {
        const uint32_t cell = (i / p.k) * (i % p.k);
        p.out[i] = cell;
    }
}

void nestedTimesTable(Problem p) {
    for (uint32_t row = 0; row < p.n / p.k; ++row) {
        float* cells = p.out + size_t{row} * p.k;
        for (uint32_t column = 0; column < p.k; ++column) cells[column] = row * column;
    }
}

void variance(Problem p) {
    for (size_t group = 0; group < p.n / 256; ++group) {
        float sum = 0;
        for (size_t i = 0; i < 256; ++i) {
            const float error = p.a[group * 256 + i] - 0.5F;
            sum += error * error;
        }
        p.out[group] = sum;
    }
}

void softmax(Problem p) {
    for (size_t row = 0; row < p.n; ++row) {
        const float* __restrict in = p.a + row * p.k;
        float* __restrict out = p.out + row * p.k;
        float peak = -1e30F;
        float sum = 0;
        for (size_t c = 0; c < p.k; ++c) peak = std::max(peak, in[c]);
        for (size_t c = 0; c < p.k; ++c) sum += out[c] = std::exp(in[c] - peak);
        for (size_t c = 0; c < p.k; ++c) out[c] *= 1 / sum;
    }
}

void matmul(Problem p) {
    const size_t n = p.n;
    for (size_t i = 0; i < n; ++i) {
        float* __restrict row = p.out + i * n;
        std::fill_n(row, n, 0.0F);
        for (size_t k = 0; k < n; ++k) {
            const float factor = p.a[i * n + k];
            for (size_t j = 0; j < n; ++j) row[j] += factor * p.b[k * n + j];
        }
    }
}

void mandelbrot(Problem p) {
    const float step = 3.0F / p.n;
    for (uint32_t y = 0; y < p.n; ++y) {
        for (uint32_t x = 0; x < p.n; ++x) {
            const float cr = x * step - 2.0F;
            const float ci = y * step - 1.5F;
            float zr = 0;
            float zi = 0;
            uint32_t turns = 0;
            for (; turns < p.k && zr * zr + zi * zi <= 4.0F; ++turns) {
                const float next = zr * zr - zi * zi + cr;
                zi = 2 * zr * zi + ci;
                zr = next;
            }
            p.out[y * p.n + x] = turns;
        }
    }
}

/// The edge columns are peeled off, so that the loop has no clamps.
void stencil(Problem p) {
    const long n = p.n;
    for (long y = 0; y < n; ++y) {
        const float* above = p.a + std::max(y - 1, 0L) * n;
        const float* level = p.a + y * n;
        const float* below = p.a + std::min(y + 1, n - 1) * n;
        float* __restrict out = p.out + y * n;
        const auto blur = [&](long left, long x, long right) {
            out[x] = (above[left] + above[x] + above[right] + level[left] + level[x] + level[right] + below[left] +
                      below[x] + below[right]) *
                     (1.0F / 9);
        };
        blur(0, 0, 1);
        for (long x = 1; x < n - 1; ++x) blur(x - 1, x, x + 1);
        blur(n - 2, n - 1, n - 1);
    }
}

/// One thread needs no atomics.
void scatter(Problem p) {
    auto* bins = reinterpret_cast<uint32_t*>(p.out);
    const auto* indices = reinterpret_cast<const uint32_t*>(p.a);
    const auto* values = reinterpret_cast<const uint32_t*>(p.b);
    for (size_t i = 0; i < p.n; ++i) bins[indices[i]] += values[i];
}

}  // namespace ingot::bench::plain
