// The integer functions of every width, against arithmetic in 128 bits.
#include "harness/harness.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <random>

namespace ingot::test {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

struct Operands {
    Wide a;
    Wide b;
    Wide c;
    int width;
    bool isSigned;

    [[nodiscard]] Wide lowest() const { return isSigned ? -(Wide{1} << (width - 1)) : 0; }
    [[nodiscard]] Wide highest() const { return (Wide{1} << (isSigned ? width - 1 : width)) - 1; }
    [[nodiscard]] Wide saturate(Wide x) const { return std::clamp(x, lowest(), highest()); }
    [[nodiscard]] std::uint64_t bits(Wide x) const { return static_cast<std::uint64_t>(x & ((Wide{1} << width) - 1)); }
    [[nodiscard]] Wide wrap(Wide x) const { return bits(x) > highest() ? bits(x) - (Wide{1} << width) : bits(x); }
    [[nodiscard]] Wide high() const { return static_cast<Wide>(UnsignedWide(a) * UnsignedWide(b) >> width); }
    [[nodiscard]] int offset() const { return static_cast<int>(b & (width - 1)); }
    [[nodiscard]] int count() const { return std::min(static_cast<int>(c & 127), width - offset()); }
    [[nodiscard]] Wide field() const { return ((Wide{1} << count()) - 1) << offset(); }
};

Wide reversed(const Operands& o) {
    Wide result = 0;
    for (int i = 0; i < o.width; ++i) {
        result = (result << 1) | ((o.a >> i) & 1);
    }
    return result;
}

Wide extracted(const Operands& o) {
    const Wide value = (o.a & o.field()) >> o.offset();
    const bool isNegative = o.isSigned && o.count() > 0 && (value >> (o.count() - 1)) != 0;
    return isNegative ? value - (Wide{1} << o.count()) : value;
}

Wide multiplyAddSaturated(const Operands& o) {
    Wide result = 0;
    const bool overflows = __builtin_mul_overflow(o.a, o.b, &result) || __builtin_add_overflow(result, o.c, &result);
    return overflows ? o.highest() : o.saturate(result);  // Only two large ulongs overflow 128 bits.
}

struct IntegerCase {
    std::string_view expression;
    Wide (*expected)(const Operands&);
};

using O = const Operands&;
constexpr IntegerCase cases[] = {
    {"abs(a)", [](O o) { return o.a < 0 ? -o.a : o.a; }},
    {"absdiff(a, b)", [](O o) { return std::max(o.a, o.b) - std::min(o.a, o.b); }},
    {"addsat(a, b)", [](O o) { return o.saturate(o.a + o.b); }},
    {"subsat(a, b)", [](O o) { return o.saturate(o.a - o.b); }},
    {"hadd(a, b)", [](O o) { return (o.a + o.b) >> 1; }},
    {"rhadd(a, b)", [](O o) { return (o.a + o.b + 1) >> 1; }},
    {"mulhi(a, b)", [](O o) { return o.high(); }},
    {"madhi(a, b, c)", [](O o) { return o.high() + o.c; }},
    {"madsat(a, b, c)", multiplyAddSaturated},
    {"clamp(a, b, c)", [](O o) { return std::min(std::max(o.a, o.b), o.c); }},
    {"min3(a, b, c)", [](O o) { return std::min({o.a, o.b, o.c}); }},
    {"max3(a, b, c)", [](O o) { return std::max({o.a, o.b, o.c}); }},
    {"median3(a, b, c)", [](O o) { return o.a + o.b + o.c - std::min({o.a, o.b, o.c}) - std::max({o.a, o.b, o.c}); }},
    {"clz(a)", [](O o) -> Wide { return std::countl_zero(o.bits(o.a)) - 64 + o.width; }},
    {"ctz(a)", [](O o) -> Wide { return std::min(std::countr_zero(o.bits(o.a)), o.width); }},
    {"popcount(a)", [](O o) -> Wide { return std::popcount(o.bits(o.a)); }},
    {"reverse_bits(a)", reversed},
    {"rotate(a, b)", [](O o) { return (o.a << o.offset()) | (Wide{o.bits(o.a)} >> (o.width - o.offset())); }},
    {"extract_bits(a, offset, count)", extracted},
    {"insert_bits(a, c, offset, count)", [](O o) { return (o.a & ~o.field()) | ((o.c << o.offset()) & o.field()); }},
};

// Every triple of the edge values, then random ones of every magnitude.
std::vector<std::int64_t> makeTriples(const Operands& type) {
    const Wide edges[] = {0, 1, 2, -1, -2, type.lowest(), type.lowest() + 1, type.highest() - 1, type.highest()};
    std::vector<std::int64_t> values;
    for (const Wide a : edges) {
        for (const Wide b : edges) {
            for (const Wide c : edges) {
                values.insert(values.end(), {std::int64_t(a), std::int64_t(b), std::int64_t(c)});
            }
        }
    }
    std::mt19937_64 random(static_cast<std::uint64_t>(type.width));
    while (values.size() < 3 * std::size_t{2000}) {
        const auto bits = static_cast<std::int64_t>(random());
        values.push_back(bits >> (random() % 64));
    }
    return values;
}

std::string kernelFor(std::string_view type) {
    std::string source = fmt::format(R"(
        kernel void k(device long* out, const device long* triples, uint i [[thread_position_in_grid]]) {{
            {} a = triples[3 * i], b = triples[3 * i + 1], c = triples[3 * i + 2];
            uint offset = b & (8 * sizeof(a) - 1), count = min(uint(c & 127), uint(8 * sizeof(a)) - offset);
            out += i * {};)",
                                     type, std::size(cases));
    for (const IntegerCase& each : cases) {
        source += fmt::format("*out++ = {};\n", each.expression);
    }
    return source + "}";
}

class Integers : public DeviceTest {
protected:
    void check(std::string_view name, int width) const {
        const Operands type{.width = width, .isSigned = !name.starts_with('u')};
        const std::vector<std::int64_t> triples = makeTriples(type);
        const std::size_t count = triples.size() / 3;
        std::vector<std::int64_t> out(count * std::size(cases));
        run(kernel(kernelFor(name)), threads(count, 64), {out, triples});

        for (std::size_t i = 0; i < out.size(); ++i) {
            const auto& [expression, expected] = cases[i % std::size(cases)];
            const std::int64_t* abc = &triples[i / std::size(cases) * 3];
            const Operands o{type.wrap(abc[0]), type.wrap(abc[1]), type.wrap(abc[2]), width, type.isSigned};
            ASSERT_EQ(o.bits(out[i]), o.bits(expected(o)))
                << fmt::format("{} with {} a = {}, b = {}, c = {}", expression, name, o.a, o.b, o.c);
        }
    }
};

TEST_P(Integers, MatchWideArithmetic) {
    int width = 8;
    for (const std::string name : {"char", "short", "int", "long"}) {
        check(name, width);
        check("u" + name, width);
        width *= 2;
    }
}

INGOT_ON_EVERY_DEVICE(Integers);

}  // namespace
}  // namespace ingot::test
