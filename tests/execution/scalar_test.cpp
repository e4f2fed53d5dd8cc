// Arithmetic where Metal and C++ differ, or where Ingot defines what Metal leaves open.
#include "execution/execution.h"

#include <fmt/core.h>

#include <bit>
#include <limits>
#include <optional>

namespace ingot::test {
namespace {

using std::int64_t;

struct Case {
    std::string_view type;        ///< Of `x` and `y`. A `float` is given as its bits.
    std::string_view expression;  ///< Its value is converted to `long`.
    int64_t x;
    int64_t y;
    std::optional<int64_t> expected;  ///< Empty where any value will do, so long as nothing traps.
};

constexpr int64_t bits(float value) {
    return std::bit_cast<std::uint32_t>(value);
}

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();

constexpr Case divisions[] = {
    {"int", "x / y", -7, 2, -3},
    {"int", "x % y", -7, 2, -1},
    {"int", "x % y", 7, -2, 1},
    {"int", "x / 4", -7, 0, -1},
    {"int", "x / y", INT32_MIN, 1, INT32_MIN},
    {"int", "x / y", INT32_MIN, INT32_MIN, 1},
    {"int", "x / y", INT32_MAX, -1, -INT32_MAX},
    {"int", "x / y", 5, 0, {}},
    {"int", "x % y", 5, 0, {}},
    {"int", "x / y", INT32_MIN, -1, {}},
    {"int", "x % y", INT32_MIN, -1, {}},
    {"int", "((x + int(i)) / y | 1) & 1", 5, 0, 1},
    {"uint", "x / y", UINT32_MAX, 1, UINT32_MAX},
    {"uint", "x / y", UINT32_MAX, 7, 613566756},
    {"uint", "x / y", UINT32_MAX, UINT32_MAX, 1},
    {"uint", "x / y", UINT32_MAX - 1, UINT32_MAX, 0},
    {"uint", "x % y", UINT32_MAX, 0x80000001, 0x7ffffffe},
    {"uint", "x / y", 147, 49, 3},
    {"uint", "x / y", 5, 0, {}},
    {"long", "x / y", INT64_MAX, 3, 3074457345618258602},
    {"long", "x % y", INT64_MIN + 1, 1000, -807},
    {"long", "x / y", INT64_MIN, -1, {}},
    {"ulong", "x / y", -1, 2, INT64_MAX},
    {"ulong", "x % y", 5, 0, {}},
    {"char", "x / y", -128, -1, 128},
    {"char", "(char2(x) / char2(y)).y", -128, -1, {}},
    {"short", "(short4(x) / short4(y, 0, y, y)).x", -300, 7, -42},
};

constexpr Case shiftsAndOverflows[] = {
    {"uint", "x << y", 1, 33, 2},
    {"uint", "x >> y", 0x80000000, 32, 0x80000000},
    {"int", "x >> y", -64, 35, -8},
    {"int", "x << y", 1, -1, INT32_MIN},
    {"ulong", "x << y", 1, 97, int64_t{1} << 33},
    {"long", "x >> y", INT64_MIN, 127, -1},
    {"uchar", "x << y", 255, 9, 130560},
    {"uchar", "(uchar2(x) << uchar2(y)).y", 255, 9, 254},
    {"short", "(short2(x) >> short2(y)).x", -64, 19, -8},
    {"uchar", "x + y", 200, 100, 300},
    {"uchar", "(uchar4(x) + uchar4(y)).z", 200, 100, 44},
    {"uint", "x + y < x", UINT32_MAX, 1, 1},
    {"int", "x * y", INT32_MAX, INT32_MAX, {}},
    {"int", "int((int2(x) < int2(y)).x)", 1, 2, 1},
};

constexpr Case conversions[] = {
    {"float", "int(x)", bits(-2.9F), 0, -2},
    {"float", "int(x)", bits(notANumber), 0, 0},
    {"float", "uint(x)", bits(notANumber), 0, 0},
    {"float", "long(x)", bits(notANumber), 0, 0},
    {"float", "short(x)", bits(notANumber), 0, 0},
    {"float", "int(x)", bits(3e9F), 0, INT32_MAX},
    {"float", "int(x)", bits(-infinity), 0, INT32_MIN},
    {"float", "uint(x)", bits(3e9F), 0, 3000000000},
    {"float", "uint(x)", bits(5e9F), 0, UINT32_MAX},
    {"float", "uint(x)", bits(-5.0F), 0, 0},
    {"float", "uchar(x)", bits(300.0F), 0, 255},
    {"float", "char(x)", bits(-300.0F), 0, -128},
    {"float", "long(x)", bits(infinity), 0, INT64_MAX},
    {"float", "ulong(x) >> 1", bits(1e20F), 0, INT64_MAX},
    {"float", "int2(float2(x, y)).y", 0, bits(1e10F), INT32_MAX},
    {"float", "short(half(x))", bits(60000.0F), 0, INT16_MAX},
    {"float", "as_type<ushort>(half(x))", bits(2049.0F), 0, 0x6800},
    {"float", "as_type<ushort>(half(x))", bits(2051.0F), 0, 0x6802},
    {"float", "as_type<ushort>(half(x))", bits(0x1p-24F), 0, 1},
    {"float", "as_type<ushort>(half(x))", bits(65520.0F), 0, 0x7c00},
    {"float", "as_type<ushort>(bfloat(x))", 0x3f808000, 0, 0x3f80},
    {"float", "as_type<ushort>(bfloat(x))", 0x3f818000, 0, 0x3f82},
    {"float", "int(half(x) + half(y))", bits(2048.0F), bits(1.0F), 2048},
    {"float", "int(half(x) + y)", bits(2048.0F), bits(1.0F), 2049},
    {"float", "as_type<uint>(x)", 0x7f800001, 0, 0x7f800001},
    {"float", "isnan(x) + 2 * isinf(y) + 4 * (x == x) + 8 * (x < y)", bits(notANumber), bits(infinity), 3},
    {"float", "int(max(x, y) + min(y, x))", bits(notANumber), bits(3.0F), 6},
    {"uint", "as_type<uint>(float(x))", UINT32_MAX, 0, bits(0x1p32F)},
    {"int", "as_type<uint>(float(x))", 16777219, 0, bits(16777220.0F)},
};

/// Operands that vary by lane, are uniform or are literals take different paths through a compiler.
constexpr std::pair<bool, bool> variations[] = {{true, true}, {true, false}, {false, false}};
constexpr std::size_t forms = std::size(variations) + 1;
constexpr std::size_t lanes = 32;

std::string kernelFor(std::span<const Case> cases) {
    std::string body;
    for (std::size_t c = 0; c < cases.size(); ++c) {
        for (std::size_t form = 0; form < forms; ++form) {
            const auto operand = [&](std::size_t which, int64_t value, bool varies) {
                const std::string raw = form == forms - 1
                                            ? fmt::format("{}ul", static_cast<std::uint64_t>(value))
                                            : fmt::format("in[{}{}]", (2 * c + which) * lanes, varies ? " + i" : "");
                return cases[c].type == "float" ? fmt::format("as_type<float>(uint({}))", raw)
                                                : fmt::format("{}({})", cases[c].type, raw);
            };
            const auto [xVaries, yVaries] = variations[form % std::size(variations)];
            body += fmt::format("{{ const {} x = {}, y = {}; out[{} + i] = long({}); }}\n", cases[c].type,
                                operand(0, cases[c].x, xVaries), operand(1, cases[c].y, yVaries),
                                (c * forms + form) * lanes, cases[c].expression);
        }
    }
    return "kernel void k(device long* out, device const long* in, uint i [[thread_position_in_grid]]) {\n" + body +
           "}";
}

void expectResults(const PipelineHandle& pipeline, std::span<const Case> cases) {
    std::vector<int64_t> operands;
    for (const Case& row : cases) {
        operands.insert(operands.end(), lanes, row.x);
        operands.insert(operands.end(), lanes, row.y);
    }
    std::vector<int64_t> results(cases.size() * forms * lanes, untouched);
    run(pipeline, groups(1, lanes), {results, operands});

    for (std::size_t at = 0; at < cases.size() * forms; ++at) {
        const auto& [type, expression, x, y, expected] = cases[at / forms];
        if (!expected) continue;
        EXPECT_EQ(std::vector(&results[at * lanes], &results[at * lanes] + lanes), std::vector(lanes, *expected))
            << fmt::format("{} with {} x = {}, y = {}, in form {}", expression, type, x, y, at % forms);
    }
}

const Source divisionKernel(kernelFor(divisions));
const Source shiftKernel(kernelFor(shiftsAndOverflows));
const Source conversionKernel(kernelFor(conversions));

TEST_P(Execution, DivisionTruncatesAndNeverTraps) {
    expectResults(kernel(divisionKernel), divisions);
}

TEST_P(Execution, ShiftsUseTheLowBitsOfTheirCountAndVectorsAreNotPromoted) {
    expectResults(kernel(shiftKernel), shiftsAndOverflows);
}

TEST_P(Execution, ConversionsRoundToEvenAndSaturate) {
    expectResults(kernel(conversionKernel), conversions);
}

const Source quotients(R"(
kernel void quotients(device uint* out, device const uint* in, constant uint& divisor, constant uint& start,
                      uint i [[thread_position_in_grid]], uint count [[threads_per_grid]]) {
    out[i] = in[i] / divisor;
    out[count + i] = (start + i) / divisor;
    out[2 * count + i] = (start + i) % divisor;
    out[3 * count + i] = int(in[i]) / int(divisor);
    out[4 * count + i] = divisor / (in[i] >> i % 32 | 1);
})");

TEST_P(Execution, DivisionIsExactAcrossTheWholeRange) {
    constexpr std::uint32_t count = 500;
    const PipelineHandle code = kernel(quotients);
    for (const std::uint32_t divisor :
         {1U, 2U, 3U, 7U, 31U, 32U, 33U, 641U, 4000U, 65537U, 0x7fffffffU, 0x80000000U, 0xfffffff9U}) {
        // Multiples of the divisor and their neighbours are where an inexact reciprocal shows.
        const Words dividends =
            tabulate(count, [&](std::uint32_t i) { return i * 2654435761U / divisor * divisor + i % 3 - 1; });
        for (const std::uint32_t start : {0U, 0U - 250}) {
            const Words expected = tabulate(5 * count, [&](std::uint32_t word) {
                const std::uint32_t i = word % count;
                const auto signedQuotient =
                    static_cast<std::uint32_t>(static_cast<int>(dividends[i]) / static_cast<int>(divisor));
                return std::array{dividends[i] / divisor, (start + i) / divisor, (start + i) % divisor, signedQuotient,
                                  divisor / (dividends[i] >> i % 32 | 1)}[word / count];
            });
            expectOutput(code, threads(count, 64), expected, {dividends, bytesOf(divisor), bytesOf(start)});
        }
    }
}

}  // namespace
}  // namespace ingot::test
