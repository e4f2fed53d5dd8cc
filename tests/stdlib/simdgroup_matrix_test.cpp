#include "harness/harness.h"

#include <fmt/format.h>

namespace ingot::test {
namespace {

// A 16x16 matrix of small whole numbers, which every element type holds exactly.
int at(int row, int column) {
    return (((row * 16) + column) * 37 % 23) - 11;
}

int product(int row, int column) {
    int sum = 0;
    for (int k = 0; k < 8; ++k) {
        sum += at(row, k) * at(k, 8 + column);
    }
    return sum;
}

struct MatrixCase {
    std::string_view statements;  ///< Sets d. On entry a, b and c are the top left, top right and bottom left of `in`.
    int (*expected)(int row, int column);
};

constexpr MatrixCase cases[] = {
    {"d = simdgroup_float8x8(3);", [](int r, int c) { return r == c ? 3 : 0; }},
    {"d = make_filled_simdgroup_matrix<float, 8>(3);", [](int, int) { return 3; }},
    {"simdgroup_load(d, in);", [](int r, int c) { return at(r / 2, (r % 2 * 8) + c); }},
    {"simdgroup_load(d, in, 16, ulong2(3, 5));", [](int r, int c) { return at(5 + r, 3 + c); }},
    {"simdgroup_load(d, in, 16, ulong2(3, 5), true);", [](int r, int c) { return at(5 + c, 3 + r); }},
    {"simdgroup_store(a, tile, 8, 0, true); simdgroup_barrier(mem_flags::mem_threadgroup); simdgroup_load(d, tile);",
     [](int r, int c) { return at(c, r); }},
    {"d = a * b;", product},
    {"d = c; simdgroup_multiply_accumulate(d, a, b, d);", [](int r, int c) { return product(r, c) + at(8 + r, c); }},
    {"simdgroup_multiply(d, as<half>(a), as<half>(b));", product},
    {"simdgroup_multiply_accumulate(d, as<bfloat>(a), as<bfloat>(b), c);",
     [](int r, int c) { return product(r, c) + at(8 + r, c); }},
    {"vec<float, 64> s[2]; (thread float2&)s[0] = a.thread_elements(); (thread float2&)s[1] = b.thread_elements();"
     "s[0] = __metal_simdgroup_matrix_8x8_multiply_accumulate(s[0], s[1], vec<float, 64>(), vec<float, 64>());"
     "d.thread_elements() = (thread float2&)s[0];",
     product},
    {"reinterpret_cast<thread float2&>(d.thread_elements()) = float2(2 * lane, 2 * lane + 1);",
     [](int r, int c) { return (2 * ((r / 4 * 16) + (c / 4 * 8) + (r % 4 * 2) + (c / 2 % 2))) + (c % 2); }},
};

class SimdgroupMatrix : public DeviceTest {};

TEST_P(SimdgroupMatrix, MatchesPlainArithmetic) {
    std::string source = R"(
        template <class T> simdgroup_matrix<T, 8, 8> as(simdgroup_float8x8 m) {
            simdgroup_matrix<T, 8, 8> result;
            for (int e = 0; e < 2; ++e) result.thread_elements()[e] = T(m.thread_elements()[e]);
            return result;
        }
        kernel void k(device float* out, const device float* in, uint lane [[thread_index_in_simdgroup]]) {
            threadgroup float tile[64];
            simdgroup_float8x8 a, b, c, d;
            simdgroup_load(a, in, 16);
            simdgroup_load(b, in + 8, 16);
            simdgroup_load(c, in + 128, 16);)";
    for (const MatrixCase& each : cases) {
        source += fmt::format("{} simdgroup_store(d, out); out += 64;\n", each.statements);
    }
    std::vector<float> in(256);
    for (int i = 0; i < 256; ++i) {
        in[i] = static_cast<float>(at(i / 16, i % 16));
    }
    std::vector<float> out(std::size(cases) * 64);
    run(kernel(source + "}"), groups(1, 32), {out, in});

    for (int i = 0; i < std::ssize(out); ++i) {
        const auto& [statements, expected] = cases[i / 64];
        ASSERT_EQ(out[i], expected(i / 8 % 8, i % 8)) << statements << " at element " << i % 64;
    }
}

INGOT_ON_EVERY_DEVICE(SimdgroupMatrix);

}  // namespace
}  // namespace ingot::test
