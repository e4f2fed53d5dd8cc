// Ten kernels on one CPU thread: Ingot, PoCL and plain C++, on the same memory.
#include "common/metal.h"
#include "common/shared_cases.h"
#include "peers/opencl.h"
#include "programs/times_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <random>

namespace ingot::bench {
namespace {

constexpr std::uint32_t large = 1 << 25;
constexpr std::uint32_t medium = 1 << 18;

struct Kernel {
    std::string name;
    std::string title;
    std::string function;
    void (*plain)(Problem);
    std::uint32_t n;
    std::uint32_t k;
    std::uint32_t outputs;
    std::vector<Launch> launches;  ///< Ingot takes the first, and PoCL its best.
    float tolerance = 0;
    std::uint32_t repeats = 1;
};

std::vector<Kernel> tenKernels() {
    return {
        {"product-small",
         "a*b, 2048 floats x 1024",
         "product",
         plain::product,
         2048,
         0,
         2048,
         {{{2048, 1024}, {256, 1}}},
         0,
         1024},
        {"product-large", "a*b, 2^25 floats", "product", plain::product, large, 0, large, {{{large, 1}, {256, 1}}}},
        {"table-256",
         "times table, 2^18, groups of 256",
         "times_table",
         plain::timesTable,
         medium,
         1000,
         medium,
         {{{medium, 1}, {256, 1}}}},
        {"table-1",
         "times table, 2^18, groups of 1",
         "times_table",
         plain::timesTable,
         medium,
         1000,
         medium,
         {{{medium, 1}, {1, 1}}}},
        {"variance",
         "variance by tree reduction, 2^17",
         "variance",
         plain::variance,
         medium / 2,
         0,
         medium / 512,
         {{{medium / 2, 1}, {256, 1}}},
         1e-4F},
        {"softmax",
         "softmax, 64 rows of 1024",
         "softmax",
         plain::softmax,
         64,
         1024,
         64 * 1024,
         {{{2048, 1}, {32, 1}}},
         1e-4F},
        {"matmul",
         "16x16 tiled matmul, 256^3",
         "matmul",
         plain::matmul,
         256,
         0,
         256 * 256,
         {{{256, 256}, {16, 16}}},
         1e-4F},
        {"mandelbrot",
         "Mandelbrot, 256^2, 256 iterations",
         "mandelbrot",
         plain::mandelbrot,
         256,
         256,
         256 * 256,
         {{{256, 256}, {16, 16}}}},
        {"stencil",
         "3x3 stencil with clamps, 1000^2",
         "stencil",
         plain::stencil,
         1000,
         0,
         1000000,
         {{{1008, 1008}, {16, 16}}, {{1024, 1000}, {32, 8}}},
         1e-4F},
        {"scatter",
         "atomic scatter, 2^18 into 12,288 bins",
         "scatter",
         plain::scatter,
         medium,
         12288,
         12288,
         {{{medium, 1}, {256, 1}}}},
    };
}

/// Three arrays that start at different offsets within a page, so that they do not compete for sets of the cache.
class Arrays {
public:
    Arrays(const Metal& metal, const Kernel& kernel) : length_(std::max(kernel.n, 1U << 20)) {
        for (Buffer& buffer : buffers_) buffer = metal.buffer(bytes() + offset(buffers_.size()));
        problem_ = {data(0), data(1), data(2), kernel.n, kernel.k};

        std::mt19937 random(1);
        std::uniform_real_distribution<float> real(0, 1);
        for (std::size_t i = 0; i < length_; ++i) {
            if (kernel.function == "scatter") {
                problem_.a[i] = std::bit_cast<float>(static_cast<std::uint32_t>(random() % kernel.k));
                problem_.b[i] = std::bit_cast<float>(static_cast<std::uint32_t>(random() % 100));
            } else {
                problem_.a[i] = kernel.function == "softmax" ? real(random) * 20 - 10 : real(random);
                problem_.b[i] = real(random);
            }
        }
    }

    [[nodiscard]] const Problem& problem() const { return problem_; }
    [[nodiscard]] std::size_t bytes() const { return length_ * sizeof(float); }

    void bindTo(MTL::ComputeCommandEncoder* encoder) const {
        for (std::size_t index = 0; index < buffers_.size(); ++index)
            encoder->setBuffer(buffers_[index].get(), offset(index), index);
        encoder->setBytes(&problem_.n, sizeof problem_.n, 3);
        encoder->setBytes(&problem_.k, sizeof problem_.k, 4);
    }

private:
    static std::size_t offset(std::size_t index) { return index * 1152; }
    [[nodiscard]] float* data(std::size_t index) const {
        return view<float>(buffers_[index]).data() + offset(index) / sizeof(float);
    }

    std::size_t length_;
    std::array<Buffer, 3> buffers_;
    Problem problem_;
};

struct Contender {
    std::string name;
    Trial trial;
};

/// Against the first contender.
void checkResults(const Kernel& kernel, const Problem& problem, const std::vector<Contender>& contenders) {
    const std::span output(problem.out, kernel.outputs);
    // On the set's edge, the count of iterations depends on which operations were fused.
    const std::size_t allowed = kernel.function == "mandelbrot" ? kernel.outputs / 200 : 0;
    std::vector<float> expected;
    for (const auto& [name, trial] : contenders) {
        std::ranges::fill(output, kernel.function == "scatter" ? 0 : -1);
        trial();
        if (expected.empty()) expected.assign(output.begin(), output.end());
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < output.size(); ++i) {
            const bool same = std::bit_cast<std::uint32_t>(output[i]) == std::bit_cast<std::uint32_t>(expected[i]);
            wrong += same || std::abs(output[i] - expected[i]) < kernel.tolerance * std::abs(expected[i]) ? 0 : 1;
        }
        check(wrong <= allowed, name);
    }
}

struct Result {
    double ingot;
    double pocl;  ///< Infinite where PoCL cannot run the kernel.
    double plain;
};

Result measure(const Kernel& kernel) {
    static const OpenCl openCl(OpenCl::Clock::Kernel);
    const Metal metal;
    const Arrays arrays(metal, kernel);
    const Pipeline pipeline = metal.pipeline("kernels.metal", kernel.function);

    const Encode encode = [&](MTL::ComputeCommandEncoder* encoder) {
        const auto& [threads, group] = kernel.launches.front();
        encoder->setComputePipelineState(pipeline.get());
        arrays.bindTo(encoder);
        encoder->dispatchThreadgroups({threads[0] / group[0], threads[1] / group[1], 1}, {group[0], group[1], 1});
    };
    const auto loop = [&] {
        for (std::uint32_t turn = 0; turn < kernel.repeats; ++turn) kernel.plain(arrays.problem());
    };
    std::vector<Contender> contenders{{"plain C++", [&] { return secondsFor(loop); }},
                                      {"Ingot", [&] { return metal.run(encode); }}};
    for (const Launch& launch : kernel.launches) {
        for (const bool tuned : {false, true}) {
            Trial trial = openCl.trial(kernel.function, tuned, arrays.problem(), arrays.bytes(), launch);
            if (trial) contenders.push_back({tuned ? "tuned PoCL" : "PoCL", std::move(trial)});
        }
    }
    checkResults(kernel, arrays.problem(), contenders);

    std::vector<Trial> trials(contenders.size());
    std::ranges::transform(contenders, trials.begin(), &Contender::trial);
    const std::vector<Timing> times = compare(trials);
    std::array<double, 2> pocl{INFINITY, INFINITY};
    for (std::size_t at = 2; at < times.size(); ++at) pocl[at % 2] = std::min(pocl[at % 2], times[at].least);

    const Result result{times[1].least, std::ranges::min(pocl), times[0].least};
    const auto ifRun = [&](const std::string& cell) { return std::isinf(result.pocl) ? "cannot run" : cell; };
    printRow(
        {"kernel, one thread", "Ingot", openCl.name(), "tuned", "plain C++", "best PoCL / Ingot", "plain C++ / Ingot"},
        {kernel.title, duration(result.ingot), ifRun(duration(pocl[0])), ifRun(duration(pocl[1])),
         duration(result.plain), ifRun(fmt::format("{:.2f}", result.pocl / result.ingot)),
         fmt::format("{:.2f}", result.plain / result.ingot)});
    return result;
}

void reportAgainstPocl(const std::vector<double>& speedUps) {
    if (speedUps.size() < 2) return;
    double logarithms = 0;
    for (const double speedUp : speedUps) logarithms += std::log(speedUp);
    const double mean = std::exp(logarithms / static_cast<double>(speedUps.size()));
    const double worst = std::ranges::min(speedUps);
    report(fmt::format("CPU, one thread: geometric mean of {} kernels", speedUps.size()), "", "best PoCL",
           describeSpeedUp(mean), {"3x faster", mean >= 3});
    report("CPU, one thread: the worst of them", "", "best PoCL", describeSpeedUp(worst),
           {"within 1.1x", worst >= 1 / 1.1});
}

std::vector<Timing> measureWholeTable() {
    const Metal metal;
    const Buffer table = metal.buffer(tableCells * sizeof(float));
    const Problem problem{.out = view<float>(table).data(), .n = tableCells, .k = tableColumns};
    const std::vector<Trial> trials{timesTableTrial(metal, table),
                                    [&] { return secondsFor([&] { plain::timesTable(problem); }); },
                                    [&] { return secondsFor([&] { plain::nestedTimesTable(problem); }); }};
    for (const Trial& trial : trials) {
        std::ranges::fill(view<float>(table), -1);
        trial();
        check(isTimesTable(view<float>(table)), "a times table");
    }
    return compare(trials);
}

int run(int argc, char** argv) {
    for (const char* name : {"INGOT_CPU_THREADS", "POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT"})
        setenv(name, "1", 1);
    setenv("INGOT_DEVICE", "cpu", 1);

    std::vector<double> speedUps;
    std::optional<Result> product;
    std::vector<Case> cases;
    for (const Kernel& kernel : tenKernels()) {
        cases.push_back({kernel.name, [&, kernel] {
                             const Result result = measure(kernel);
                             if (!std::isinf(result.pocl)) speedUps.push_back(result.pocl / result.ingot);
                             if (kernel.n == large) product = result;
                         }});
    }
    cases.push_back({"table-whole", [] {
                         const std::vector<Timing> times = measureWholeTable();
                         const std::string what = "CPU, one thread: 30000 x 4000 times table, groups of 1";
                         reportTimes(what, times[0].least, "plain C++, same expression", times[1].least, 1);
                         reportTimes(what, times[0].least, "plain C++, nested loops", times[2].least);
                     }});
    return runCases(argc, argv, cases, [&] {
        if (product)
            reportTimes("CPU, one thread: product of 2^25 floats", product->ingot, "plain C++", product->plain,
                        1 / 1.15);
        reportAgainstPocl(speedUps);
    });
}

}  // namespace
}  // namespace ingot::bench

int main(int argc, char** argv) {
    return ingot::bench::run(argc, argv);
}
