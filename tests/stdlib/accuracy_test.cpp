// The error of every maths function, against the C library in double: for every half, and for a sample of floats.
//
// INGOT_ACCURACY_SAMPLES raises the size of the sample. The worst errors are recorded as properties of each test.
#include "harness/harness.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <random>

namespace ingot::test {
namespace {

using std::numbers::pi;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
constexpr double rounded = 0.5;  // The bound of a correctly rounded result.

struct Format {
    int digits;
    int minExponent;
    int maxExponent;
    bool mayFlush;

    [[nodiscard]] double ulp(double x) const {
        return std::ldexp(1.0, std::clamp(std::ilogb(x), minExponent, maxExponent) + 1 - digits);
    }
    [[nodiscard]] double flush(double x) const {
        return mayFlush && std::abs(x) < std::ldexp(1.0, minExponent) ? std::copysign(0.0, x) : x;
    }
    /// In ulp. Infinity counts as the first power of two that does not fit.
    [[nodiscard]] double error(double actual, double exact) const {
        if (std::isnan(exact) || std::isnan(actual)) {
            return std::isnan(exact) == std::isnan(actual) ? 0 : infinity;
        }
        const double top = std::ldexp(2.0, maxExponent);
        return std::abs(std::clamp(actual, -top, top) - std::clamp(exact, -top, top)) / ulp(exact);
    }
};
constexpr Format floatFormat{24, -126, 127, true};
constexpr Format halfFormat{11, -14, 15, false};

/// A bound in ulp, given the arguments and the exact result.
using Bound = double (*)(double x, double y, double exact);

struct Function {
    std::string_view name;
    int arity;
    double (*exact)(double x, double y);
    double preciseBound;
    Bound fastBound = nullptr;  ///< If it differs.
};

double absolute(double error, double exact) {
    return error / floatFormat.ulp(exact);
}

double ofExponential(double x, double /*y*/, double /*exact*/) {
    return std::isfinite(x) ? 3 + std::floor(std::abs(2 * x)) : 0;
}

double ofExp10(double x, double y, double exact) {
    return ofExponential(x * std::log2(10.0), y, exact);
}

// The specification stops at pi. Ingot keeps its bound as far as the angles of rotary embeddings go.
double ofSine(double x, double /*y*/, double exact) {
    return std::abs(x) <= 1e6 || !std::isfinite(x) ? absolute(0x1p-13, exact) : absolute(2, exact);
}

double ofTangent(double x, double /*y*/, double /*exact*/) {
    return std::abs(x) < 0x1p16 ? 6 : infinity;
}

double ofLog(double x, double /*y*/, double exact) {
    return x >= 0.5 && x <= 2 ? absolute(0x1p-21, exact) : 3;
}

double ofLog2(double x, double /*y*/, double exact) {
    return x >= 0.5 && x <= 2 ? absolute(0x1p-22, exact) : 2;
}

// What follows from the bounds of log2 and exp2, of which the specification composes it.
double ofPower(double x, double y, double /*exact*/) {
    const double errorOfExponent = 0x1p-22 * std::abs(y) * (1 + (1.25 * std::abs(std::log2(std::abs(x)))));
    if (!std::isfinite(errorOfExponent)) {
        return 0;
    }
    return errorOfExponent > 1 ? infinity : 3 + (0x1p24 * (std::exp2(errorOfExponent) - 1));
}

double ofRemainder(double x, double y, double /*exact*/) {
    return std::abs(x / y) >= 0x1p24 && std::isfinite(x) && y != 0 ? infinity : 0;
}

double ofQuotient(double /*x*/, double y, double /*exact*/) {
    return std::abs(y) >= 0x1p-126 && std::abs(y) <= 0x1p126 ? 2.5 : infinity;
}

double sinePi(double x) {
    const double r = std::remainder(x, 2);
    return std::abs(r) == 1 || r == 0 ? std::copysign(0.0, x)
                                      : std::sin(pi * (std::abs(r) > 0.5 ? std::copysign(1, r) - r : r));
}

double cosinePi(double x) {
    return std::sin(pi * (0.5 - std::abs(std::remainder(x, 2))));
}

double powerOfPositive(double x, double y) {
    return std::isnan(y * std::log2(x)) ? notANumber : std::pow(std::abs(x), y);
}

// NOLINTBEGIN(cppcoreguidelines-macro-usage)
#define UNARY(name, exact) #name, 1, [](double x, double) -> double { return exact; }
#define BINARY(name, exact) #name, 2, [](double x, double y) -> double { return exact; }
// NOLINTEND(cppcoreguidelines-macro-usage)

constexpr Function functions[] = {
    {UNARY(ceil, std::ceil(x)), 0},
    {UNARY(floor, std::floor(x)), 0},
    {UNARY(rint, std::rint(x)), 0},
    {UNARY(round, std::round(x)), 0},
    {UNARY(trunc, std::trunc(x)), 0},
    {UNARY(sqrt, std::sqrt(x)), rounded, [](double, double, double) { return 3.0; }},
    {UNARY(rsqrt, 1 / std::sqrt(x)), rounded, [](double, double, double) { return 2.0; }},
    {UNARY(exp, std::exp(x)), 4, ofExponential},
    {UNARY(exp2, std::exp2(x)), 4, ofExponential},
    {UNARY(exp10, std::pow(10.0, x)), 4, ofExp10},
    {UNARY(log, std::log(x)), 4, ofLog},
    {UNARY(log2, std::log2(x)), 4, ofLog2},
    {UNARY(log10, std::log10(x)), 4, [](double x, double y, double exact) { return 1 + ofLog(x, y, exact); }},
    {UNARY(sin, std::sin(x)), 4, ofSine},
    {UNARY(cos, std::cos(x)), 4, ofSine},
    {UNARY(tan, std::tan(x)), 6, ofTangent},
    {UNARY(sinpi, sinePi(x)), 4},
    {UNARY(cospi, cosinePi(x)), 4},
    {UNARY(tanpi, sinePi(x) / cosinePi(x)), 6},
    {UNARY(asin, std::asin(x)), 4},
    {UNARY(acos, std::acos(x)), 4},
    {UNARY(atan, std::atan(x)), 5},
    {UNARY(sinh, std::sinh(x)), 4, [](double x, double y, double exact) { return 1 + ofExponential(x, y, exact); }},
    {UNARY(cosh, std::cosh(x)), 4, [](double x, double y, double exact) { return 1 + ofExponential(x, y, exact); }},
    {UNARY(tanh, std::tanh(x)), 5},
    {UNARY(asinh, std::asinh(x)), 4},
    {UNARY(acosh, std::acosh(x)), 4},
    {UNARY(atanh, std::atanh(x)), 5},
    {BINARY(atan2, std::atan2(x, y)), 6},
    {BINARY(divide, x / y), rounded, ofQuotient},
    {BINARY(fdim, std::fdim(x, y)), rounded},
    {BINARY(fmod, std::fmod(x, y)), 0, ofRemainder},
    {BINARY(pow, std::pow(x, y)), 16, ofPower},
    {BINARY(powr, powerOfPositive(x, y)), 16, ofPower},
};

struct Sample {
    float x;
    float y;
    std::uint16_t halfX;
    std::uint16_t halfY;
};

struct Result {
    float precise;
    float fast;
    float half;
};

double halfValue(std::uint16_t bits) {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    double magnitude = std::ldexp(exponent == 0 ? fraction * 2 : fraction + 1024, exponent - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? infinity : notANumber;
    }
    return (bits >> 15) != 0 ? -magnitude : magnitude;
}

// Any bits at all, moderate numbers, and the neighbours of 1, of multiples of pi/2 and of whole numbers.
float randomFloat(std::mt19937& random) {
    const auto step = [&](double near) {
        return std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(near)) +
                                    static_cast<std::uint32_t>(random() % 5) - 2);
    };
    const double unit = std::uniform_real_distribution(-1.0, 1.0)(random);
    switch (random() % 8) {
        case 0:
        case 1:
            return std::bit_cast<float>(static_cast<std::uint32_t>(random()));
        case 2:
            return static_cast<float>(1 + std::ldexp(unit, -static_cast<int>(random() % 24)));
        case 3:
            return step(std::ceil(std::abs(unit) * 50000) * pi / 2);
        case 4:
            return step(std::copysign(std::ceil(std::abs(unit) * 300), unit) / 2);
        default:
            return static_cast<float>(std::ldexp(unit, static_cast<int>(random() % 10) - 1));
    }
}

std::vector<Sample> makeSamples() {
    const char* wanted = std::getenv("INGOT_ACCURACY_SAMPLES");  // NOLINT(concurrency-mt-unsafe)
    std::vector<Sample> samples(std::max(65536UL, wanted != nullptr ? std::stoul(wanted) : 0));
    std::mt19937 random(1);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] = {randomFloat(random), randomFloat(random), static_cast<std::uint16_t>(i),
                      static_cast<std::uint16_t>(random())};
    }

    // With the hardest case for rounding rsqrt, and the float nearest to a multiple of pi/2.
    const double edges[] = {0,
                            0.5,
                            1,
                            2,
                            3,
                            0x1p-149,
                            0x1p-126,
                            0x1.fffffep-1,
                            0x1p16,
                            0x1p24,
                            0x1.7431c6p1,
                            88.72,
                            89.4,
                            0x1.f37c8ap95,
                            127.99,
                            0x1.fffffep127,
                            infinity,
                            notANumber};
    auto next = samples.begin();
    for (const double x : edges) {
        for (const double y : edges) {
            for (const int signs : {0, 1, 2, 3}) {
                next->x = static_cast<float>((signs & 1) != 0 ? -x : x);
                next->y = static_cast<float>((signs & 2) != 0 ? -y : y);
                ++next;
            }
        }
    }
    return samples;
}

// Tracks one variant of one function.
class Judge {
public:
    Judge(const Function& function, const Format& format) : function_(function), format_(format) {}

    void see(double x, double y, double actual, double bound) {
        ASSERT_FALSE(std::isnan(bound));
        const double exact = function_.exact(x, y);
        const double error = format_.error(actual, exact);
        if (error <= bound) {
            worst_ = std::max(worst_, error);
        } else if (error - bound > excess_ && !isExcusedByFlushing(x, y, actual, bound)) {
            excess_ = error - bound;
            failure_ = fmt::format("x = {:a}, y = {:a} gives {:a}, not {:a}: {} ulp, where {} are allowed", x, y,
                                   actual, exact, error, bound);
        }
    }

    [[nodiscard]] double worst() const { return worst_; }
    [[nodiscard]] const std::string& failure() const { return failure_; }

private:
    // Denormal floats may count as zero, going in or coming out.
    [[nodiscard]] bool isExcusedByFlushing(double x, double y, double actual, double bound) const {
        const double exact = function_.exact(format_.flush(x), format_.flush(y));
        const bool mayBeDenormal = std::abs(exact) < 0x1p-126 * (1 + (bound * 0x1p-23));
        return format_.error(actual, exact) <= bound || (format_.mayFlush && actual == 0 && mayBeDenormal);
    }

    Function function_;
    Format format_;
    double worst_ = 0;
    double excess_ = 0;
    std::string failure_;
};

std::string kernelFor(const Function& function) {
    const std::string_view floats = function.arity == 1 ? "s.x" : "s.x, s.y";
    const std::string_view halves = function.arity == 1 ? "s.halfX" : "s.halfX, s.halfY";
    return fmt::format(R"(
        kernel void check_{0}(device packed_float3* out, const device Sample* in, uint i [[thread_position_in_grid]]) {{
            Sample s = in[i];
            out[i] = float3(precise::{0}({1}), fast::{0}({1}), {0}({2}));
        }})",
                       function.name, floats, halves);
}

void judge(const Function& function, const std::vector<Sample>& samples, const std::vector<Result>& results) {
    Judge precise(function, floatFormat);
    Judge fast(function, floatFormat);
    Judge half(function, halfFormat);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const auto [x, y, halfX, halfY] = samples[i];
        const double bound = function.preciseBound;
        precise.see(x, y, results[i].precise, bound);
        fast.see(x, y, results[i].fast,
                 function.fastBound != nullptr ? function.fastBound(x, y, function.exact(x, y)) : bound);
        half.see(halfValue(halfX), halfValue(halfY), results[i].half, std::min(bound, 1.0));
    }
    EXPECT_EQ(precise.failure(), "") << "precise::" << function.name;
    EXPECT_EQ(fast.failure(), "") << "fast::" << function.name;
    EXPECT_EQ(half.failure(), "") << function.name << " of half";
    testing::Test::RecordProperty(std::string(function.name),
                                  fmt::format("precise {:.2f}, half {:.2f}", precise.worst(), half.worst()));
}

class Accuracy : public DeviceTest {};

// Compiled with fast math on, which must not reach inside the functions.
TEST_P(Accuracy, IsWithinTheSpecifiedBounds) {
    std::string source = "struct Sample { float x, y; half halfX, halfY; };";
    for (const Function& function : functions) {
        source += kernelFor(function);
    }
    const LibraryHandle library = compile(source);
    const std::vector<Sample> samples = makeSamples();
    std::vector<Result> results(samples.size());
    for (const Function& function : functions) {
        run(pipeline(library, fmt::format("check_{}", function.name)), threads(samples.size(), 64), {results, samples});
        judge(function, samples, results);
    }
}

TEST_P(Accuracy, NextafterVisitsEveryHalf) {
    std::vector<std::uint16_t> up(0x7c00);
    std::vector<std::uint16_t> down(0x7c00);
    run(kernel("kernel void k(device half* up, device half* down, uint i [[thread_position_in_grid]]) {"
               "    up[i] = nextafter(as_type<half>(ushort(i)), HUGE_VALH);"
               "    down[i] = nextafter(as_type<half>(ushort(i)), -1.h); }"),
        threads(up.size(), 64), {up, down});
    for (std::size_t i = 0; i < up.size(); ++i) {
        ASSERT_EQ(up[i], i + 1);
        ASSERT_EQ(down[i], i == 0 ? 0x8001 : i - 1);
    }
}

INGOT_ON_EVERY_DEVICE(Accuracy);

}  // namespace
}  // namespace ingot::test
