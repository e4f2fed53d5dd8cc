// A weighted histogram: two matrices of `half`, each held in a struct, are scattered into bins with atomics.
#include "../example.h"

#include <cmath>
#include <random>
#include <vector>

namespace {

constexpr std::size_t side = 750;
constexpr std::size_t binCount = 12'288;

// The bits of a finite `half`. Its exponent and digits are those of a float 2^112 times smaller, moved down 13 places.
using Half = std::uint16_t;

float toFloat(Half half) {
    const std::uint32_t bits = ((half & 0x8000U) << 16U) | ((half & 0x7FFFU) << 13U);
    float scaled = 0;
    std::memcpy(&scaled, &bits, sizeof bits);
    return scaled * 0x1p112F;
}

Half truncateToHalf(float value) {
    const float scaled = value * 0x1p-112F;
    std::uint32_t bits = 0;
    std::memcpy(&bits, &scaled, sizeof bits);
    return static_cast<Half>(((bits >> 16U) & 0x8000U) | ((bits >> 13U) & 0x7FFFU));
}

struct Matrix {
    Half cells[side][side];
};

void fill(Matrix& matrix, float lowest, float highest, std::minstd_rand& random) {
    for (auto& row : matrix.cells) {
        for (Half& cell : row) cell = truncateToHalf(std::uniform_real_distribution(lowest, highest)(random));
    }
}

void plainScatter(const Matrix& angle, const Matrix& strength, std::size_t rows, std::vector<float>& bins) {
    for (std::size_t y = 0; y < rows; ++y) {
        for (std::size_t x = 0; x < side; ++x) {
            const float weight = toFloat(strength.cells[y][x]);
            if (weight > 0) bins[static_cast<int>(toFloat(angle.cells[y][x]) * binCount)] += weight;
        }
    }
}

void scatter(const example::Context& context) {
    const std::size_t rows = context.isSlow() ? 100 : side;
    MTL::Buffer* angleBuffer = context.buffer<Matrix>(1);
    MTL::Buffer* strengthBuffer = context.buffer<Matrix>(1);
    MTL::Buffer* binBuffer = context.buffer<float>(binCount);
    Matrix& angle = *example::contents<Matrix>(angleBuffer);
    Matrix& strength = *example::contents<Matrix>(strengthBuffer);
    std::minstd_rand random(1);
    fill(angle, 0, 0.999F, random);
    fill(strength, -1, 1, random);

    MTL::ComputePipelineState* pipeline = context.pipeline("scatter");
    auto* bins = example::contents<float>(binBuffer);
    const double seconds = example::bestOfThree([&] {
        std::fill_n(bins, binCount, 0.0F);
        return context.run([&](MTL::ComputeCommandEncoder* encoder) {
            encoder->setComputePipelineState(pipeline);
            encoder->setBuffer(angleBuffer, 0, 0);
            encoder->setBuffer(strengthBuffer, 0, 1);
            encoder->setBuffer(binBuffer, 0, 2);
            encoder->dispatchThreads(MTL::Size(side, rows, 1), MTL::Size(32, 8, 1));
        });
    });

    std::vector<float> expected;
    const double plainSeconds = example::bestOfThree([&] {
        expected.assign(binCount, 0);
        return example::secondsOf([&] { plainScatter(angle, strength, rows, expected); });
    });
    // The order of the additions differs from run to run, and the rounding with it.
    const auto close = [](float wanted, float got) { return std::fabs(got - wanted) <= 1e-4F * wanted; };
    example::check(std::equal(expected.begin(), expected.end(), bins, close), "the bins are wrong");
    context.reportSpeedUp(std::to_string(rows) + " x " + std::to_string(side), seconds, plainSeconds);
}

}  // namespace

int main() {
    return example::onEachDevice("Scatter of two half matrices into 12,288 bins", scatter);
}
