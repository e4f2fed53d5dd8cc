// Loads, stores and atomics: masked, wrapping, aliased and misaligned.
#include "execution/execution.h"

#include <algorithm>
#include <bit>

namespace ingot::test {
namespace {

using std::uint32_t;

uint32_t square(uint32_t i) {
    return i * i;
}

const Source maskedTraps(R"(
kernel void masked_traps(device uint* out, device const uint* in, constant ulong& far, constant uint& zero,
                         uint i [[thread_position_in_grid]]) {
    bool odd = i % 2 == 1;
    uint sum = 0;
    device const uint* maybe = odd ? in + i : nullptr;
    if (maybe) sum += *maybe;
    ulong offset = odd ? 0 : far;
    if (offset == 0) sum += in[i + offset];
    if (i - 40 < 10) sum += in[i - 40];
    if (i % 4 != 0) sum += 600 / (i % 4);
    int divisor = odd ? 2 : -1;
    if (divisor > 0) sum += (INT_MIN + int(zero)) / divisor;
    if (in[i] == 2) {
        sum += in[far] + 1 / zero;
        out[far] = 1;
        atomic_fetch_add_explicit((device atomic_uint*)out + far, 1, memory_order_relaxed);
    }
    for (uint k = 0; k < in[i] % 2 * zero; ++k) sum += in[far + 1];
    out[i] = sum;
})");

TEST_P(Execution, LanesThatAreMaskedOffNeitherFaultNorTrap) {
    const Words expected = tabulate(70, [](uint32_t i) {
        return (i % 2 == 1 ? 2 * i * i + 0xc0000000 : 0) + (i - 40 < 10 ? square(i - 40) : 0) +
               (i % 4 != 0 ? 600 / (i % 4) : 0);
    });
    expectOutput(maskedTraps, threads(70, 64), expected,
                 {tabulate(70, square), bytesOf(std::uint64_t{1} << 58), bytesOf(0U)});
}

const Source maskedSwap(R"(
kernel void masked_swap(device uint* out, device const uint* in, uint i [[thread_position_in_grid]]) {
    uint old = i;
    if (in[i] % 2 == 0) {
        old = out[64 + i];
        out[64 + i] = 7;
    }
    out[i] = old;
})");

TEST_P(Execution, AMaskedLoadStaysBeforeTheStoreThatFollowsIt) {
    const Words expected = tabulate(128, [](uint32_t i) {
        if (i < 64) return i % 2 == 0 ? untouched : i;
        return i % 2 == 0 ? 7 : untouched;
    });
    expectOutput(maskedSwap, threads(64, 64), expected, {tabulate(64, square)});
}

const Source loneWriter(R"(
kernel void lone_writer(device uint* out, constant uint& turns, uint2 at [[thread_position_in_grid]],
                        uint2 grid [[threads_per_grid]], uint t [[thread_index_in_threadgroup]]) {
    uint id = at.y * grid.x + at.x;
    threadgroup uint tile[64];
    tile[t] = 1;
    for (uint turn = 0; turn < turns; ++turn) {
        if (id == 159) out[441] = t;
    }
    out[id] = 0;
})");

TEST_P(Execution, OneThreadOfManySimdGroupsCanWriteAFixedAddressInALoop) {
    expectOutput(loneWriter, threads({3, 147}, {1, 64}), tabulate(442, [](uint32_t i) { return i == 441 ? 53 : 0; }),
                 {bytesOf(5U)});
}

const Source maskedBytes(R"(
kernel void masked_bytes(device uchar* out, uint i [[thread_position_in_grid]]) {
    if (i % 4 == 1) out[i] = i;
    if (i < 37) ((device ushort*)out)[2 * i + 1] = i;
})");

TEST_P(Execution, NarrowStoresLeaveTheirNeighboursAlone) {
    expectOutput(maskedBytes, threads(200, 64), tabulate(50, [](uint32_t word) {
                     return (word < 37 ? word << 16 : untouched & 0xffff0000) | (4 * word + 1) << 8 |
                            (untouched & 0xff);
                 }));
}

const Source narrowIndices(R"(
kernel void narrow_indices(device uint* out, device const uint* in, constant uint& start, uint i [[thread_position_in_grid]]) {
    out[i] = in[uchar(start + i)];
    out[64 + i] = in[ushort(start + i)];
    out[128 + i] = (in + 128)[char(start + 128 + i)];
    out[192 + i] = (in + 32768)[short(start + 32768 + i)];
    out[256 + i] = (in + 100)[int(start + i)];
    out[320 + i] = in[(start + i) % 1000];
    out[384 + i] = in[(start + i) >> 16];
    out[448 + i] = start + i < 5 ? 1 : 2;
    out[512 + uchar(start + i)] = i;
})");

TEST_P(Execution, IndicesMayWrapInsideASimdGroup) {
    constexpr uint32_t start = 0U - 11;
    const Words expected = tabulate(768, [](uint32_t word) {
        if (word >= 512) return (word - start) % 256 < 64 ? (word - start) % 256 : untouched;
        const uint32_t at = start + word % 64;
        return std::array{
            at % 256, at % 65536, at % 256, at % 65536, at + 100, at % 1000, at >> 16, at < 5 ? 1U : 2U}[word / 64];
    });
    expectOutput(narrowIndices, groups(1, 64), expected,
                 {tabulate(65536, [](uint32_t i) { return i; }), bytesOf(start)});
}

const Source fourGibibytes(R"(
kernel void write_wrapping(device uchar* bytes, constant uint& start, uint i [[thread_position_in_grid]]) {
    bytes[start + i] = i + 1;
}
kernel void read_back(device uint* out, device const uchar* bytes, constant uint& start, uint i [[thread_position_in_grid]]) {
    out[i] = bytes[start + i];
    out[64 + i] = bytes[ulong(start) + i];
    out[128 + i] = bytes[i];
})");

TEST_P(Execution, AThirtyTwoBitIndexWrapsToTheStartOfALargeBuffer) {
    constexpr uint32_t start = 0U - 11;
    const auto bytes = runtime::Buffer::create(device(), (std::uint64_t{1} << 32) + 4096, runtime::Storage::Private);
    const LibraryHandle library = fourGibibytes.library();
    run(pipeline(library, "write_wrapping"), groups(1, 64), {bytes, bytesOf(start)});
    const Words expected = tabulate(192, [](uint32_t word) {
        const uint32_t i = word % 64;
        return std::array{i + 1, i < 11 ? i + 1 : 0, i < 53 ? i + 12 : 0}[word / 64];
    });
    expectOutput(pipeline(library, "read_back"), groups(1, 64), expected, {bytes, bytesOf(start)});
}

const Source aliased(R"(
kernel void aliased(device uint* target, device const uint* source, device const float* punned, constant uint& turns,
                    uint i [[thread_position_in_grid]]) {
    target[i] = source[i] + 1;
    for (uint turn = 0; turn < turns; ++turn) target[i] = source[i] * 2;
    uint before = as_type<uint>(punned[i]);
    target[i] = 5;
    target[i] = before + as_type<uint>(punned[i]);
})");

TEST_P(Execution, OneBufferMayBeBothInputAndOutput) {
    const Words before = tabulate(5000, square);
    const auto buffer = runtime::Buffer::copyOf(device(), std::as_bytes(std::span(before)));
    run(kernel(aliased), threads(5000, 256), {buffer, buffer, buffer, bytesOf(3U)});
    const std::span<uint32_t> after = view<uint32_t>(buffer);
    EXPECT_EQ(Words(after.begin(), after.end()), tabulate(5000, [](uint32_t i) { return (i * i + 1) * 8 + 5; }));
}

const Source misaligned(R"(
kernel void misaligned(device uint* out, device const uint* in, constant uint& shift, uint i [[thread_position_in_grid]]) {
    uint4 words = ((device const uint4*)(in + shift))[i];
    ushort4 halves = *(device const ushort4*)((device const ushort*)in + 2 * i + 1);
    *(device uint4*)(out + 4 * i + 1) = words.wzyx + halves.y;
})");

TEST_P(Execution, VectorsNeedOnlyTheAlignmentOfTheirElements) {
    const Words expected = tabulate(201, [](uint32_t word) {
        return word == 0 ? untouched : square(((word - 1) ^ 3) + 3) + square((word - 1) / 4 + 1) % 65536;
    });
    expectOutput(misaligned, threads(50, 32), expected, {tabulate(204, square), bytesOf(3U)});
}

const Source layout(R"(
struct Item {
    uchar tag;
    uint3 padded;
    packed_uint3 packed;
    bool2 flags;
    ulong wide;
};
kernel void layout(device uint* out, device const Item* items, uint i [[thread_position_in_grid]]) {
    Item item = items[i];
    out[i] = sizeof(Item) + item.tag + item.padded.z + item.packed[1] + uint(item.wide >> 32);
})");

TEST_P(Execution, StructsHaveMetalsLayout) {
    const Words expected =
        tabulate(40, [](uint32_t i) { return 64 + 16 * i % 256 + (16 * i + 6) + (16 * i + 9) + (16 * i + 13); });
    expectOutput(layout, threads(40, 32), expected, {tabulate(640, [](uint32_t i) { return i % 16 == 11 ? 0 : i; })});
}

const Source privateArrays(R"(
constant uint primes[] = {2, 3, 5, 7, 11, 13, 17};

static void sort(thread uint* values, uint count) {
    for (uint next = 1; next < count; ++next) {
        for (uint at = next; at > 0 && values[at - 1] > values[at]; --at) {
            uint higher = values[at - 1];
            values[at - 1] = values[at];
            values[at] = higher;
        }
    }
}

kernel void private_arrays(device uint* out, uint i [[thread_position_in_grid]]) {
    uint values[7], other[7] = {};
    for (uint k = 0; k < 7; ++k) values[k] = i * primes[(k + i) % 7] % 100;
    sort(values, i % 7 + 1);
    thread uint* chosen = i % 3 == 0 ? other : values;
    ((thread uchar*)chosen)[4 * (i % 5) + 1] = 1;
    uint large[1000];
    for (uint k = 0; k < 1000; ++k) large[k] = k ^ i;
    out[i] = values[i % 5] + 1000 * values[0] + other[i % 4] + 1000000 * large[i * 13 % 1000];
})");

TEST_P(Execution, EachThreadHasItsOwnArrays) {
    expectOutput(privateArrays, threads(150, 100), tabulate(150, [](uint32_t i) {
                     constexpr std::array primes{2U, 3U, 5U, 7U, 11U, 13U, 17U};
                     Words values = tabulate(7, [&](uint32_t k) { return i * primes[(k + i) % 7] % 100; });
                     Words other(7);
                     std::sort(values.begin(), values.begin() + i % 7 + 1);
                     (i % 3 == 0 ? other : values)[i % 5] |= 256;
                     return values[i % 5] + 1000 * values[0] + other[i % 4] + 1000000 * ((i * 13 % 1000) ^ i);
                 }));
}

const Source tickets(R"(
kernel void tickets(device uint* out, device atomic_uint* next, uint i [[thread_position_in_grid]]) {
    if (i % 3 != 0) return;
    uint ticket = atomic_fetch_add_explicit(next, 2, memory_order_relaxed);
    out[ticket] = ticket;
    out[ticket + 1] += 1;
})");

TEST_P(Execution, EachAtomicAddReturnsADifferentValue) {
    Words next(1);
    expectOutput(tickets, threads(30000, 128),
                 tabulate(20000, [](uint32_t word) { return word % 2 == 0 ? word : untouched + 1; }), {next});
    EXPECT_EQ(next[0], 20000U);
}

const Source contended(R"(
struct Totals {
    atomic_uint product, bits, most;
    atomic_int least, wrapped;
    atomic_float sum;
    atomic_uint bins[7];
};
kernel void contended(device Totals& totals, uint i [[thread_position_in_grid]], uint t [[thread_index_in_threadgroup]]) {
    uint seen = atomic_load_explicit(&totals.product, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(&totals.product, &seen, seen * (2 * i + 1), memory_order_relaxed,
                                                  memory_order_relaxed)) {}
    atomic_fetch_xor_explicit(&totals.bits, i * i, memory_order_relaxed);
    atomic_fetch_max_explicit(&totals.most, i << 22, memory_order_relaxed);
    atomic_fetch_min_explicit(&totals.least, 10 - int(i), memory_order_relaxed);
    atomic_fetch_add_explicit(&totals.wrapped, 0x7fffffff, memory_order_relaxed);
    atomic_fetch_add_explicit(&totals.sum, 0.25f, memory_order_relaxed);

    threadgroup atomic_uint bins[7];
    if (t < 7) atomic_store_explicit(&bins[t], 0, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    atomic_fetch_add_explicit(&bins[i * i % 7], i, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (t < 7) atomic_fetch_add_explicit(&totals.bins[t], atomic_load_explicit(&bins[t], memory_order_relaxed), memory_order_relaxed);
})");

TEST_P(Execution, ContendedAtomicsLoseNoUpdate) {
    constexpr uint32_t count = 1000;
    Words totals(13);
    totals[0] = 1;
    Words expected{1, 0, (count - 1) << 22, 10 - (count - 1), count * 0x7fffffffU, std::bit_cast<uint32_t>(250.0F)};
    expected.resize(totals.size());
    for (uint32_t i = 0; i < count; ++i) {
        expected[0] *= 2 * i + 1;
        expected[1] ^= i * i;
        expected[6 + i * i % 7] += i;
    }
    run(kernel(contended), threads(count, 96), {totals});
    EXPECT_EQ(totals, expected);
}

const Source ownUpdates(R"(
kernel void own_updates(device uint* out, device atomic_uint* counts, uint i [[thread_position_in_grid]]) {
    atomic_fetch_add_explicit(counts + i, i, memory_order_relaxed);
    out[i] = atomic_load_explicit(counts + i, memory_order_relaxed);
})");

TEST_P(Execution, AThreadSeesItsOwnAtomicAdd) {
    expectOutput(ownUpdates, threads(3000, 64), tabulate(3000, [](uint32_t i) { return i + 5; }), {Words(3000, 5)});
}

const Source strayStores(R"(
kernel void stray_stores(device uint* out, uint i [[thread_position_in_grid]]) {
    uint before[8], kept[8];
    for (uint k = 0; k < 8; ++k) before[k] = kept[k] = k + i;
    for (int k = 8 - 3 * int(i); k < 8; ++k) before[k] = 100;
    out[i] = before[i % 8] + 1000 * kept[i % 8];
})");

TEST_P(Execution, StoresOutsideAPrivateArrayHarmNothing) {
    expectOutput(strayStores, threads(96, 96),
                 tabulate(96, [](uint32_t i) { return (i < 2 ? 2 * i : 100) + (1000 * (i % 8 + i)); }));
}

const Source pointlessLoads(R"(
static void ignore(thread uint& value) {}
kernel void pointless_loads(device uint* out, device const uint4* unused, uint i [[thread_position_in_grid]]) {
    uint4 vector = unused[i];
    uint far = out[0x7000000 + i];
    if (unused[1].x > 3) far = vector.y;
    ignore(far);
    out[i] = i;
})");

TEST_P(Execution, ALoadWhoseValueIsNeverUsedCannotFault) {
    expectOutput(pointlessLoads, threads(3, 32), {0, 1, 2}, {bytesOf(0U)});
}

}  // namespace
}  // namespace ingot::test
