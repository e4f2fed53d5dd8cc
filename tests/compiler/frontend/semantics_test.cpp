// What the front end decides, seen in the results of kernels.
#include "harness/harness.h"

#include <gmock/gmock.h>

#include <climits>

namespace ingot::test {
namespace {

using testing::ElementsAre;

class FrontEnd : public DeviceTest {};

TEST_P(FrontEnd, ConstantsThatClangWouldFoldToPoison) {
    std::vector<int> out(12);
    run(kernel(R"(
        constexpr uint shifted(uint value, uint count) { return value << count; }
        constant uint wide = 1u << 33;
        constant uint called = shifted(1, 34);
        kernel void k(device int* out) {
            const uint local = 1u << 35;
            uchar narrow = 1;
            narrow <<= 33;
            *out++ = 1u << 33;  *out++ = wide;  *out++ = called;  *out++ = local;  *out++ = narrow;
            *out++ = -8 >> -31;  *out++ = (1ul << 65) == 2;
            *out++ = int(1e20);  *out++ = uchar(-5.0);  *out++ = int(NAN);  *out++ = short(1e9f);
            const int zero = 0;
            *out++ = ((5 / zero) | 1) & 1;
        })"),
        threads(1, 1), {out});
    EXPECT_THAT(out, ElementsAre(2, 2, 4, 8, 2, -4, 1, INT_MAX, 0, 0, SHRT_MAX, 1));
}

TEST_P(FrontEnd, MembersAndCopiesAcrossAddressSpaces) {
    std::vector<int> out(7);
    std::vector<float> memory(16);
    run(kernel(R"(
        struct Cell {
            float4 value;
            int history[3];
            int where() { return 1; }
            int where() device { return 2; }
            int where() const threadgroup { return 3; }
            int where() constant { return 4; }
        };
        constant Cell blank = {};
        kernel void k(device int* out, device Cell* cells) {
            threadgroup Cell shared;
            Cell own = {float4(1, 2, 3, 4), {5, 6, 7}};
            cells[0] = own;  shared = cells[0];  cells[1] = shared;  own = blank;
            *out++ = own.where();  *out++ = cells->where();  *out++ = shared.where();  *out++ = blank.where();
            *out++ = own.history[2];
            *out++ = (cells->value.x > 0 ? cells[1] : own).history[2];
            *out++ = (cells->value.x < 0 ? cells[1] : blank).value.w;
        })"),
        threads(1, 1), {out, memory});
    EXPECT_THAT(out, ElementsAre(1, 2, 3, 4, 0, 7, 0));
}

TEST_P(FrontEnd, RepairedSwizzlesWriteTheRightComponentsOnce) {
    std::vector<int> out(20);
    run(kernel(R"(
        struct Other {};
        void operator+=(thread Other&, Other);
        Other operator*(Other, Other);
        template <class V> void update(device V* v) {
            int i = 3;
            v[i++].wx += 5;
            (v[i].zy) += v[3].wx * i;
        }
        kernel void k(device int4* v) {
            v[0].zyx.x = 1;  v[0].wzy.yz.y += 2;  v[0].wzx.zx += int2(3, 4);
            for (int i = 0; i < 3; ++i) v[1].wyx[i] = i + 1;
            v[2].abg.zx[1] = 7;
            update(v);
        })"),
        threads(1, 1), {out});
    EXPECT_THAT(out, ElementsAre(3, 2, 1, 4, 3, 2, 0, 1, 0, 0, 0, 7, 5, 0, 0, 5, 0, 20, 20, 0));
}

TEST_P(FrontEnd, ThreadgroupInitializersRunWhereTheyAreWritten) {
    std::vector<int> out(8);
    run(kernel(R"(
        struct Counter { int count = 3; };
        struct Built { int value; Built(int v) threadgroup : value(v) {} };
        kernel void k(device int* out, uint group [[threadgroup_position_in_grid]]) {
            for (int round = 0; round < 2; ++round) {
                threadgroup int plain = 10;
                threadgroup int row[3] = {20};
                threadgroup int2 pair = int2(group, 30);
                threadgroup Counter counters[2];
                threadgroup Built built(round + 40);
                device int* mine = out + 4 * group + 2 * round;
                mine[0] = plain++ + row[0]++ + row[2]++ + pair.y++ + counters[1].count++;
                mine[1] = pair.x + built.value++;
            }
        })"),
        groups(2, 1), {out});
    EXPECT_THAT(out, ElementsAre(63, 40, 63, 41, 63, 41, 63, 42));
}

TEST_P(FrontEnd, EachInstantiationHasItsOwnThreadgroupMemory) {
    std::vector<int> out(2);
    run(pipeline(compile(R"(
        template <int N> kernel void add(device int* out) { threadgroup int sum = N; sum += *out; *out = sum; }
        kernel void k(device int* out) { add<1>(out); add<20>(out); add<300>(out + 1); })"),
                 "k"),
        threads(1, 1), {out});
    EXPECT_THAT(out, ElementsAre(21, 300));
}

TEST_P(FrontEnd, ConstantsDeriveFromFunctionConstants) {
    const LibraryHandle library = compile(R"(
        constant uchar count [[function_constant(0)]];
        constant uchar3 extent [[function_constant(1)]];
        constant bool hasExtent = is_function_constant_defined(extent);
        int triangle(int n) { int sum = 0; for (int i = 1; i <= n; ++i) sum += i; return sum; }
        constant int total = triangle(count);
        template <int N> constant int scaled = total * N;
        constant int3 sizes = hasExtent ? int3(extent).zyx + scaled<2> : int3(-1);
        struct Table { int first; constant int* last; float root; };
        constant int values[] = {count, max(int(count), 3)};
        constant Table table = {values[0], values + 1, floor(precise::sqrt(float(total)) + exp2(float(count)))};
        kernel void k(device int* out) {
            out[0] = total;  out[1] = sizes.x;  out[2] = table.first;  out[3] = *table.last;  out[4] = table.root;
        })");
    std::vector<int> out(5);
    run(pipeline(library, {"k", {{0, {4}}, {1, {1, 2, 3}}}}), threads(1, 1), {out});
    EXPECT_THAT(out, ElementsAre(10, 23, 4, 4, 19));
    run(pipeline(library, "k"), threads(1, 1), {out});
    EXPECT_THAT(out, ElementsAre(0, -1, 0, 3, 1));
}

TEST_P(FrontEnd, BuiltInsReachStructsAndProgramScope) {
    std::vector<int> out(4);
    run(kernel(R"(
        ushort2 place [[thread_position_in_grid]];
        struct Inputs { ushort2 size [[threads_per_grid]]; device int* out; uint index [[thread_index_in_threadgroup]]; };
        int slot(int width) { return place.y * width + place.x; }
        kernel void k(Inputs in) { in.out[slot(in.size.x)] = 10 * in.index + place[0]; })"),
        threads({2, 2}, {1, 2}), {out});
    EXPECT_THAT(out, ElementsAre(0, 1, 10, 11));
}

TEST_P(FrontEnd, ArgumentBuffersHoldAddresses) {
    const auto values = runtime::Buffer::create(device(), 2 * sizeof(int));
    std::vector<std::uint64_t> table(3);
    const LibraryHandle library = compile(R"(
        struct Table { device int* rows [[id(0)]] [2]; int step [[id(2)]]; };
        kernel void build(device Table& table, device int* values) { table = {{values + 1, values}, 7}; }
        kernel void use(constant Table& table, device int* values, uint i [[thread_position_in_grid]]) {
            *table.rows[i] = table.step + i;
        })");
    run(pipeline(library, "build"), threads(1, 1), {table, values});
    run(pipeline(library, "use"), threads(2, 2), {table, values});
    EXPECT_THAT(view<int>(values), ElementsAre(8, 7));
}

INGOT_ON_EVERY_DEVICE(FrontEnd);

}  // namespace
}  // namespace ingot::test
