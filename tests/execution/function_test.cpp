// Recursion, and function constants.
#include "execution/execution.h"

namespace ingot::test {
namespace {

using std::uint32_t;

const Source recursion(R"(
bool is_even(uint n);
bool is_odd(uint n) { return n != 0 && is_even(n - 1); }
bool is_even(uint n) { return n == 0 || is_odd(n - 1); }

uint fibonacci(uint n, thread uint& calls) {
    ++calls;
    return n < 2 ? n : fibonacci(n - 1, calls) + fibonacci(n - 2, calls);
}

kernel void recursion(device uint* out, uint i [[thread_position_in_grid]]) {
    uint calls = 0;
    uint value = fibonacci(i % 9, calls);
    out[i] = is_odd(i % 11) + 10 * value + 1000 * calls;
})");

TEST_P(Execution, LanesMayRecurseToDifferentDepths) {
    constexpr std::array fibonacci{0U, 1U, 1U, 2U, 3U, 5U, 8U, 13U, 21U, 34U};
    expectOutput(recursion, threads(100, 64), tabulate(100, [&](uint32_t i) {
                     return i % 11 % 2 + 10 * fibonacci[i % 9] + 1000 * (2 * fibonacci[i % 9 + 1] - 1);
                 }));
}

const Source recursionBetweenBarriers(R"(
uint digits(threadgroup const uint* tile, uint n) { return n == 0 ? 0 : tile[n % 10] + 2 * digits(tile, n / 10); }

kernel void recursion_between_barriers(device uint* out, uint i [[thread_position_in_grid]]) {
    threadgroup uint tile[10];
    if (i >= 54) tile[i - 54] = i;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    out[i] = simd_max(digits(tile, i));
})");

TEST_P(Execution, RecursionMixesWithBarriersAndSimdFunctions) {
    expectOutput(recursionBetweenBarriers, groups(1, 64),
                 tabulate(64, [](uint32_t i) { return 63 + 2 * (i < 32 ? 56 : 59); }));
}

TEST_P(Execution, ASimdFunctionInsideRecursionIsRefusedByName) {
    const auto create = [&] {
        return DeviceTest::kernel(R"(
uint descend(uint depth) { return depth == 0 ? 0 : simd_sum(depth) + 2 * descend(depth - 1); }
kernel void k(device uint* out, uint i [[thread_position_in_grid]]) { out[i] = descend(i % 3); })");
    };
    EXPECT_THAT(create, testing::ThrowsMessage<Error>(testing::ContainsRegex("descend.*recursive")));
}

const Source constants(R"(
constant uint turns [[function_constant(0)]];
constant bool biased [[function_constant(7)]];
constant uint2 scale [[function_constant(300)]];
constant bool unbiased = !biased;
constant uint factor = is_function_constant_defined(scale) ? scale.x * scale.y : 1;

kernel void constants(device uint* out [[buffer(0)]],
                      constant uint& bias [[buffer(1), function_constant(biased)]],
                      device const uint* table [[buffer(1), function_constant(unbiased)]],
                      uint i [[thread_position_in_grid]]) {
    uint sum = biased ? bias : table[i];
    for (uint turn = 0; turn < turns; ++turn) sum += simd_max(i);
    out[i] = sum * factor;
})");

TEST_P(Execution, FunctionConstantsChooseCodeAndArguments) {
    const LibraryHandle library = constants.library();
    const Words table = tabulate(40, [](uint32_t i) { return 3 * i; });
    const auto highest = [](uint32_t i) { return i < 32 ? 31U : 39U; };

    expectOutput(pipeline(library, "constants"), groups(1, 40), table, {table});
    expectOutput(pipeline(library, {"constants", {{0, {2, 0, 0, 0}}, {7, {0}}}}), groups(1, 40),
                 tabulate(40, [&](uint32_t i) { return 3 * i + 2 * highest(i); }), {table});
    expectOutput(pipeline(library, {"constants", {{0, {1, 0, 0, 0}}, {7, {1}}, {300, {5, 0, 0, 0, 2, 0, 0, 0}}}}),
                 groups(1, 40), tabulate(40, [&](uint32_t i) { return (9 + highest(i)) * 10; }), {bytesOf(9U)});
}

}  // namespace
}  // namespace ingot::test
