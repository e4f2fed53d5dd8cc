// The mean and the variance of an array, by two reductions in one command buffer.
#include "../example.h"

#include <cmath>
#include <cstddef>
#include <random>

namespace {

struct Moments {
    float zero;
    float mean;
    float variance;
};

Moments plainMoments(const float* values, std::uint32_t count) {
    double sum = 0;
    for (std::uint32_t i = 0; i < count; ++i) sum += values[i];
    const double mean = sum / count;
    double squares = 0;
    for (std::uint32_t i = 0; i < count; ++i) squares += (values[i] - mean) * (values[i] - mean);
    return {0, static_cast<float>(mean), static_cast<float>(squares / count)};
}

void reduce(const example::Context& context) {
    const std::uint32_t count = context.isSlow() ? 100'000 : 16'000'000;
    MTL::Buffer* valueBuffer = context.buffer<float>(count);
    MTL::Buffer* momentBuffer = context.buffer<Moments>(1);
    auto* values = example::contents<float>(valueBuffer);
    std::minstd_rand random(1);
    std::generate_n(values, count, [&] { return std::uniform_real_distribution<float>(1, 5)(random); });

    MTL::ComputePipelineState* addMean = context.pipeline("add_mean");
    MTL::ComputePipelineState* addVariance = context.pipeline("add_variance");
    Moments& moments = *example::contents<Moments>(momentBuffer);
    const double seconds = example::bestOfThree([&] {
        moments = {};
        return context.run([&](MTL::ComputeCommandEncoder* encoder) {
            const auto addMoment = [&](MTL::ComputePipelineState* pipeline, std::size_t centre, std::size_t moment) {
                encoder->setComputePipelineState(pipeline);
                encoder->setBuffer(momentBuffer, centre, 2);
                encoder->setBuffer(momentBuffer, moment, 3);
                encoder->dispatchThreadgroups(MTL::Size((count / 8192) + 1, 1, 1), MTL::Size(256, 1, 1));
            };
            encoder->setBuffer(valueBuffer, 0, 0);
            encoder->setBytes(&count, sizeof count, 1);
            addMoment(addMean, offsetof(Moments, zero), offsetof(Moments, mean));
            addMoment(addVariance, offsetof(Moments, mean), offsetof(Moments, variance));
        });
    });

    volatile Moments expected{};  // Volatile, so that each of the timed loops really runs.
    const double plainSeconds = example::bestOfThree([&] {
        return example::secondsOf([&] {
            const Moments plain = plainMoments(values, count);
            expected.mean = plain.mean;
            expected.variance = plain.variance;
        });
    });
    example::check(std::fabs((moments.mean / expected.mean) - 1) < 1e-4F, "the mean is wrong");
    example::check(std::fabs((moments.variance / expected.variance) - 1) < 1e-4F, "the variance is wrong");
    context.reportSpeedUp(std::to_string(count) + " floats", seconds, plainSeconds);
}

}  // namespace

int main() {
    return example::onEachDevice("Mean and variance by threadgroup reduction", reduce);
}
