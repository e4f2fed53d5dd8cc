// Barriers, threadgroup memory, and the progress that SIMD-groups are promised.
#include "execution/execution.h"

namespace ingot::test {
namespace {

using std::uint32_t;

/// The kernel knows `out`, `i` in the grid, `t` in the threadgroup, the threadgroup's size `n`, and `sync()`.
std::string kernelOf(std::string_view body, std::string_view parameters = "", std::string_view helpers = "") {
    return "void sync() { threadgroup_barrier(mem_flags::mem_threadgroup); }" + std::string(helpers) +
           "kernel void k(device uint* out, " + std::string(parameters) +
           "uint i [[thread_position_in_grid]], uint t [[thread_index_in_threadgroup]], "
           "uint n [[threads_per_threadgroup]]) {" +
           std::string(body) + "}";
}

/// Each thread gets the position of its mirror image in its threadgroup.
Words mirrored(uint32_t count, uint32_t size) {
    return tabulate(count, [&](uint32_t i) { return std::min(i / size * size + size, count) - 1 - i % size; });
}

const Source mirror(kernelOf("threadgroup uint tile[1024]; tile[t] = i; sync(); out[i] = tile[n - 1 - t];"));

TEST_P(Execution, ABarrierOrdersThreadgroupMemoryAtEverySize) {
    const PipelineHandle code = kernel(mirror);
    for (const uint32_t size : {1, 7, 32, 33, 200, 1024}) expectOutput(code, threads(2500, size), mirrored(2500, size));
}

const Source chosenElement(kernelOf(R"(
    threadgroup uint cells[4];
    threadgroup uint* chosen = cells + 1;
    if (n > 1) {
        sync();
        chosen = cells + 2;
    }
    if (t == 0) cells[1] = 10, cells[2] = 20;
    sync();
    out[i] = *chosen;)"));

TEST_P(Execution, ABranchMayChooseBetweenElementsOfAThreadgroupArray) {
    expectOutput(chosenElement, threads(3, 2), {20, 20, 10});
}

const Source deviceMirror(kernelOf(R"(
    scratch[i] = i;
    threadgroup_barrier(mem_flags::mem_device);
    out[i] = scratch[i - t + n - 1 - t];)",
                                   "device uint* scratch, "));

TEST_P(Execution, ABarrierOrdersDeviceMemoryWithinAThreadgroup) {
    expectOutput(deviceMirror, threads(500, 96), mirrored(500, 96), {Words(500)});
}

const Source earlyReturn(kernelOf(R"(
    threadgroup uint tile[160];
    tile[t] = i;
    if (t < 32 || t % 3 == 0 || t >= 128) return;
    sync();
    uint seen = tile[n - 1 - t];
    sync();
    tile[t] = seen;
    if (t % 3 == 1) return;
    sync();
    out[i] = tile[t - 1];)"));

TEST_P(Execution, ThreadsThatHaveReturnedDoNotCountAtABarrier) {
    expectOutput(earlyReturn, groups(2, 160), tabulate(320, [](uint32_t i) {
                     const uint32_t t = i % 160;
                     if (t < 32 || t % 3 != 2 || t >= 128) return untouched;
                     return t == 32 ? i - 1 : i - t + 160 - t;
                 }));
}

const Source retiring(kernelOf(R"(
    threadgroup uint tile[256];
    tile[t] = i;
    for (uint step = n / 2; step > 0; step /= 2) {
        if (t >= step) return;
        sync();
        tile[t] += tile[t + step];
    }
    out[i / n] = tile[0];)"));

const Source treeSum(kernelOf(R"(
    threadgroup uint tile[256];
    tile[t] = i;
    for (uint step = n / 2; step > 0; step /= 2) {
        sync();
        if (t < step) tile[t] += tile[t + step];
    }
    if (t == 0) out[i / n] = tile[0];)"));

TEST_P(Execution, ATreeReductionWorksWhetherIdleThreadsWaitOrReturn) {
    for (const Source* source : {&treeSum, &retiring}) {
        expectOutput(*source, groups(5, 256),
                     tabulate(5, [](uint32_t group) { return group * 256 * 256 + 255 * 128; }));
    }
}

const Source rotation(kernelOf(R"(
    threadgroup uint tile[100];
    uint value = t, turn = 0;
    while (true) {
        if (turn++ == turns[i]) break;
        value = rotated(tile, t, n, value);
    }
    out[i] = value;)",
                               "device const uint* turns, ", R"(
__attribute__((noinline)) uint rotated(threadgroup uint* tile, uint t, uint n, uint value) {
    sync();
    tile[t] = value;
    sync();
    return tile[(t + 1) % n];
})"));

TEST_P(Execution, BarriersWorkInAHelperAndUnderAConditionThatOnlyTheDataMakesUniform) {
    const Words turns = tabulate(400, [](uint32_t i) { return i / 100 * 3; });
    expectOutput(rotation, groups(4, 100), tabulate(400, [&](uint32_t i) { return (i + turns[i]) % 100; }), {turns});
}

const Source survivors(kernelOf(R"(
    threadgroup uint tile[70];
    uint table[6];
    for (uint k = 0; k < 6; ++k) table[k] = i * k;
    bool odd = i % 2 == 1;
    half4 quarters = half4(half(t)) * half4(1, 2, 3, 4) * 0.25h;
    ulong wide = ulong(i) << 33;
    device uint* target = odd ? out + i - 1 : out + i + 1;
    uint steps = 0;
    while (steps * steps < t) ++steps;
    tile[t] = t % 6;
    sync();
    *target = table[tile[69 - t]] + odd + uint(quarters.w) + uint(wide >> 32) + steps;)"));

TEST_P(Execution, PrivateValuesOfEveryKindSurviveABarrier) {
    expectOutput(survivors, groups(2, 70), tabulate(140, [](uint32_t word) {
                     const uint32_t i = word ^ 1;
                     const uint32_t t = i % 70;
                     uint32_t steps = 0;
                     while (steps * steps < t) ++steps;
                     return i * ((69 - t) % 6) + i % 2 + t + 2 * i + steps;
                 }));
}

const Source staleLoad(kernelOf(R"(
    threadgroup uint shared;
    if (t == n - 1) shared = 5;
    sync();
    uint before = shared;
    sync();
    if (t == 0) shared = 7;
    sync();
    out[i] = 10 * before + shared;)"));

TEST_P(Execution, ALoadIsNotRepeatedOrReusedAcrossABarrier) {
    expectOutput(staleLoad, groups(2, 96), Words(192, 57));
}

const Source simdBarrier(kernelOf(R"(
    threadgroup uint tile[96];
    if (t / 32 == 1) return;
    tile[t] = i;
    simdgroup_barrier(mem_flags::mem_threadgroup);
    out[i] = tile[t ^ 31];)"));

TEST_P(Execution, ASimdGroupBarrierOrdersItsOwnLanes) {
    expectOutput(simdBarrier, groups(2, 96),
                 tabulate(192, [](uint32_t i) { return i % 96 / 32 == 1 ? untouched : i ^ 31; }));
}

// Whatever order the SIMD-groups start in, some must wait for one that has not yet run.
const Source relay(kernelOf(R"(
    threadgroup atomic_uint baton;
    if (t == 0) atomic_store_explicit(&baton, 0, memory_order_relaxed);
    sync();
    uint simdgroup = t / 32, total = 0;
    for (uint lap = 0; lap < 2; ++lap) {
        uint turn = lap == 0 ? 3 - simdgroup : 4 + simdgroup;
        while (atomic_load_explicit(&baton, memory_order_relaxed) != turn) {}
        total += simd_sum(turn);
        if (simd_is_first()) atomic_store_explicit(&baton, turn + 1, memory_order_relaxed);
    }
    out[i] = total;)"));

TEST_P(Execution, SimdGroupsCanTakeTurnsThroughAnAtomic) {
    expectOutput(relay, groups(3, 128), Words(384, 7 * 32));
}

const Source volatileFlag(kernelOf(R"(
    volatile device uint* flag = flags + i / n;
    if (t == n - 1) *flag = 41;
    if (t >= 32) return;
    while (*flag == 0) {}
    out[i] = *flag + 1;)",
                                   "device uint* flags, "));

TEST_P(Execution, OneSimdGroupCanWaitForALaterOneThroughVolatileMemory) {
    expectOutput(volatileFlag, groups(2, 64), tabulate(128, [](uint32_t i) { return i % 64 < 32 ? 42 : untouched; }),
                 {Words(2)});
}

const Source regions(
    kernelOf(R"(
    threadgroup uchar fixed[41];
    if (t < 41) fixed[t] = 1;
    bytes[t] = t;
    vectors[t] = uint4(100 * t);
    sync();
    out[i] = fixed[t % 41] + bytes[47 - t] + vectors[(t + 1) % 48].w;)",
             "threadgroup uchar* bytes [[threadgroup(3)]], threadgroup uint4* vectors [[threadgroup(1)]], "));

TEST_P(Execution, ThreadgroupArgumentsAndVariablesDoNotOverlap) {
    expectOutput(regions, groups(3, 48), tabulate(144, [](uint32_t i) { return 48 - i % 48 + 100 * ((i + 1) % 48); }),
                 {ThreadgroupMemory{48}, ThreadgroupMemory{48 * 16}});
}

const Source fullTile(kernelOf(R"(
    threadgroup uint tile[8192];
    for (uint at = t; at < 8192; at += n) tile[at] = at + i / n;
    sync();
    uint sum = 0;
    for (uint k = 0; k < 8; ++k) sum += tile[8191 - (8 * t + k)];
    out[i] = sum;)"));

TEST_P(Execution, TheLargestThreadgroupCanFillAllItsMemory) {
    expectOutput(fullTile, groups(3, 1024),
                 tabulate(3072, [](uint32_t i) { return 8 * (8191 - 8 * (i % 1024) + i / 1024) - 28; }));
}

const Source transpose(R"(
kernel void transpose(device uint* out, uint2 at [[thread_position_in_grid]], uint2 extent [[threads_per_grid]],
                      uint2 local [[thread_position_in_threadgroup]], uint2 size [[threads_per_threadgroup]],
                      uint t [[thread_index_in_threadgroup]]) {
    threadgroup uint tile[16][17];
    tile[local.y][local.x] = at.y * extent.x + at.x;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint2 origin = at - local, from = uint2(t / size.y, t % size.y);
    out[(origin.x + from.x) * extent.y + origin.y + from.y] = tile[from.y][from.x];
})");

TEST_P(Execution, TilesWorkInEdgeThreadgroupsOfTwoDimensions) {
    expectOutput(transpose, threads({45, 35}, {16, 16}),
                 tabulate(45 * 35, [](uint32_t i) { return i % 35 * 45 + i / 35; }));
}

const Source returnsEitherWay(R"(
kernel void returns_either_way(device uint* out, constant uint& one, uint i [[thread_position_in_grid]]) {
    threadgroup uint tile[64];
    tile[i] = 1;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (i % 4 != 1 || one == 0) {
        out[i] = tile[1];
        return;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    tile[i] = 31;
    out[i] = 2;
})");

TEST_P(Execution, ThreadsThatReturnByEitherOfTwoConditionsFinishBeforeTheBarrier) {
    expectOutput(returnsEitherWay, threads(64, 64), tabulate(64, [](uint32_t i) { return i % 4 != 1 ? 1 : 2; }),
                 {bytesOf(1U)});
}

}  // namespace
}  // namespace ingot::test
