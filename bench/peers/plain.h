// The same jobs as a CPU programmer writes them: ordinary loops, left to the compiler's vectoriser.
#pragma once

#include <cstdint>

namespace ingot::bench {

/// Every kernel's arguments. `n` is the size of the problem; what `k` means depends on the kernel.
struct Problem {
    float* out = nullptr;
    float* a = nullptr;
    float* b = nullptr;
    std::uint32_t n = 0;
    std::uint32_t k = 0;
};

namespace plain {

void product(Problem p);
/// By the kernel's own expression, with a division for each cell.
void timesTable(Problem p);
void nestedTimesTable(Problem p);
void variance(Problem p);
void softmax(Problem p);
void matmul(Problem p);
void mandelbrot(Problem p);
void stencil(Problem p);
void scatter(Problem p);

}  // namespace plain
}  // namespace ingot::bench
