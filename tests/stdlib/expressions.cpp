#include "stdlib/expressions.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace ingot::test {
namespace {

constexpr std::size_t slotsPerCase = 17;  // A count, then the components of at most a 4x4 matrix.

constexpr std::string_view prelude = R"(
    template <class T> T hide(T value, uchar zero) {
        ((thread uchar*)&value)[0] ^= zero;
        return value;
    }
    #define in(...) hide(__VA_ARGS__, zero)

    template <class T> int put(device long* out, T value) {
        if constexpr (is_floating_point_v<T>) *out = as_type<uint>(float(value));
        else *out = value;
        return 1;
    }
    template <class T, int N> int put(device long* out, vec<T, N> value) {
        for (int i = 0; i < N; ++i) put(out + i, value[i]);
        return N;
    }
    template <class T, int N> int put(device long* out, packed_vec<T, N> value) { return put(out, vec<T, N>(value)); }
    template <class T, int C, int R> int put(device long* out, matrix<T, C, R> value) {
        for (int i = 0; i < C; ++i) put(out + i * R, value[i]);
        return C * R;
    }
)";

std::string kernelFor(const std::vector<Expression>& table, std::string_view declarations) {
    std::string source = fmt::format(R"({}{}
        kernel void check(device long* out, device float* memory, constant float* fixed, constant uchar& zero) {{
            alignas(32) threadgroup float shared[64];
        )",
                                     prelude, declarations);
    for (std::size_t i = 0; i < table.size(); ++i) {
        const std::string_view text = table[i].source;
        const std::size_t last = text.rfind(';') + 1;
        source += fmt::format(
            "{{ {} auto result = {}; static_assert(is_same_v<decltype(result), {}>); "
            "out[{}] = put(out + {}, result); }}\n",
            text.substr(0, last), text.substr(last), table[i].type, i * slotsPerCase, (i * slotsPerCase) + 1);
    }
    return source + "}";
}

long double decode(std::string_view type, std::int64_t word) {
    if (type.find("float") != std::string_view::npos || type.find("half") != std::string_view::npos) {
        return std::bit_cast<float>(static_cast<std::uint32_t>(word));
    }
    if (type.starts_with("ulong")) {
        return static_cast<std::uint64_t>(word);
    }
    return word;
}

bool matches(long double actual, long double expected, long double tolerance) {
    if (std::isnan(expected)) {
        return std::isnan(actual);
    }
    if (tolerance > 0) {
        return std::abs(actual - expected) <= tolerance;
    }
    return actual == expected && std::signbit(actual) == std::signbit(expected);
}

}  // namespace

void ExpressionTest::check(const std::vector<Expression>& table, std::string_view declarations) const {
    std::vector<std::int64_t> out(table.size() * slotsPerCase);
    std::vector<float> memory(64);
    std::vector<float> fixed(64);
    std::iota(fixed.begin(), fixed.end(), 0.0F);
    run(kernel(kernelFor(table, declarations), {.relaxedMath = false}), threads(1, 1),
        {out, memory, fixed, bytesOf(std::uint8_t{0})});

    for (std::size_t i = 0; i < table.size(); ++i) {
        const auto& [source, type, expected, tolerance] = table[i];
        ASSERT_EQ(out[i * slotsPerCase], std::ssize(expected)) << source;
        for (std::size_t c = 0; c < expected.size(); ++c) {
            const long double actual = decode(type, out[(i * slotsPerCase) + 1 + c]);
            EXPECT_TRUE(matches(actual, expected[c], tolerance))
                << fmt::format("{}: component {} is {}, not {}", source, c, actual, expected[c]);
        }
    }
}

}  // namespace ingot::test
