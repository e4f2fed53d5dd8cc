#include "harness/harness.h"

#include <fmt/format.h>

#include <bit>
#include <functional>

namespace ingot::test {
namespace {

// One lane's view of a SIMD-group in which lane i holds v(i).
struct Lane {
    int index;
    std::uint32_t active;

    static int v(int lane) { return (((lane * 7) + 3) % 32) - 11; }

    [[nodiscard]] int quad() const { return index & ~3; }
    [[nodiscard]] bool isActive(int lane) const { return ((active >> lane) & 1) != 0; }
    [[nodiscard]] int firstFrom(int lane) const { return lane + std::countr_zero(active >> lane); }

    template <class Operation>
    [[nodiscard]] int fold(int begin, int end, int result, Operation operation) const {
        for (int lane = begin; lane < end; ++lane) {
            result = isActive(lane) ? operation(result, v(lane)) : result;
        }
        return result;
    }
    [[nodiscard]] int sum(int begin, int end) const { return fold(begin, end, 0, std::plus()); }
};

struct LaneCase {
    std::string_view expression;
    int (*expected)(Lane);
};

int least(int a, int b) {
    return std::min(a, b);
}

int greatest(int a, int b) {
    return std::max(a, b);
}

int timesSign(int product, int v) {
    return v < 0 ? -product : product;
}

// An inactive source is undefined, so these need every lane.
constexpr LaneCase shuffles[] = {
    {"simd_shuffle(v, 31 - lane)", [](Lane l) { return Lane::v(31 - l.index); }},
    {"simd_shuffle(char(v), lane / 2)", [](Lane l) { return Lane::v(l.index / 2); }},
    {"simd_broadcast(half(v), 5)", [](Lane) { return Lane::v(5); }},
    {"simd_shuffle_xor(float3(0, 0, v), 6).z", [](Lane l) { return Lane::v(l.index ^ 6); }},
    {"simd_shuffle_down(v, 3)", [](Lane l) { return Lane::v(l.index < 29 ? l.index + 3 : l.index); }},
    {"simd_shuffle_down(v, 33)", [](Lane l) { return Lane::v(l.index); }},
    {"simd_shuffle_up(short(v), 3)", [](Lane l) { return Lane::v(l.index >= 3 ? l.index - 3 : l.index); }},
    {"simd_shuffle_rotate_down(v, 3)", [](Lane l) { return Lane::v((l.index + 3) % 32); }},
    {"simd_shuffle_rotate_up(v, 3)", [](Lane l) { return Lane::v((l.index + 29) % 32); }},
    {"simd_shuffle_and_fill_down(v, 100 + lane, 2)",
     [](Lane l) { return l.index < 30 ? Lane::v(l.index + 2) : 70 + l.index; }},
    {"simd_shuffle_and_fill_up(v, 100 + lane, 2)",
     [](Lane l) { return l.index >= 2 ? Lane::v(l.index - 2) : 130 + l.index; }},
    {"simd_shuffle_and_fill_up(v, 100 + lane, 2, 8)",
     [](Lane l) { return l.index % 8 >= 2 ? Lane::v(l.index - 2) : 106 + l.index; }},
    {"quad_broadcast(v, 2)", [](Lane l) { return Lane::v(l.quad() + 2); }},
    {"quad_shuffle_xor(v, 1)", [](Lane l) { return Lane::v(l.index ^ 1); }},
    {"quad_shuffle_down(v, 1)", [](Lane l) { return Lane::v(std::min(l.index + 1, l.quad() + 3)); }},
    {"quad_shuffle_up(v, 1)", [](Lane l) { return Lane::v(std::max(l.index - 1, l.quad())); }},
    {"quad_shuffle_rotate_up(v, 1)", [](Lane l) { return Lane::v(l.quad() + ((l.index + 3) % 4)); }},
    {"quad_shuffle_and_fill_down(v, 100 + lane, 1)",
     [](Lane l) { return l.index % 4 < 3 ? Lane::v(l.index + 1) : 100 + l.quad(); }},
};

constexpr LaneCase collectives[] = {
    {"simd_sum(v)", [](Lane l) { return l.sum(0, 32); }},
    {"simd_sum(half2(1, v)).y", [](Lane l) { return l.sum(0, 32); }},
    {"simd_sum(uchar(v))", [](Lane l) { return l.sum(0, 32) & 255; }},
    {"simd_product(v < 0 ? -1.f : 1.f)", [](Lane l) { return l.fold(0, 32, 1, timesSign); }},
    {"simd_min(char(v))", [](Lane l) { return l.fold(0, 32, 99, least); }},
    {"simd_max(float(v))", [](Lane l) { return l.fold(0, 32, -99, greatest); }},
    {"simd_min(uint(v))",
     [](Lane l) { return l.fold(0, 32, -1, [](int a, int b) { return unsigned(a) < unsigned(b) ? a : b; }); }},
    {"simd_and(v | 21)", [](Lane l) { return l.fold(0, 32, -1, std::bit_and()) | 21; }},
    {"simd_or(v & 21)", [](Lane l) { return l.fold(0, 32, 0, std::bit_or()) & 21; }},
    {"simd_xor(short(v))", [](Lane l) { return l.fold(0, 32, 0, std::bit_xor()); }},
    {"simd_prefix_exclusive_sum(v)", [](Lane l) { return l.sum(0, l.index); }},
    {"simd_prefix_inclusive_sum(float(v))", [](Lane l) { return l.sum(0, l.index + 1); }},
    {"simd_prefix_exclusive_product(v < 0 ? -1.h : 1.h)", [](Lane l) { return l.fold(0, l.index, 1, timesSign); }},
    {"simd_prefix_inclusive_product(v < 0 ? -1 : 1)", [](Lane l) { return l.fold(0, l.index + 1, 1, timesSign); }},
    {"simd_broadcast_first(v)", [](Lane l) { return Lane::v(l.firstFrom(0)); }},
    {"simd_is_first()", [](Lane l) -> int { return l.index == l.firstFrom(0) ? 1 : 0; }},
    {"ulong(simd_ballot(lane % 2))", [](Lane l) { return static_cast<int>(l.active & 0xaaaaaaaa); }},
    {"ulong(simd_active_threads_mask())", [](Lane l) { return static_cast<int>(l.active); }},
    {"simd_active_threads_mask().all()", [](Lane l) { return l.active == ~0U ? 1 : 0; }},
    {"simd_all(lane != 0)", [](Lane l) { return l.isActive(0) ? 0 : 1; }},
    {"simd_any(lane == 0)", [](Lane l) { return l.isActive(0) ? 1 : 0; }},
    {"quad_sum(float(v))", [](Lane l) { return l.sum(l.quad(), l.quad() + 4); }},
    {"quad_max(v)", [](Lane l) { return l.fold(l.quad(), l.quad() + 4, -99, greatest); }},
    {"quad_prefix_inclusive_sum(v)", [](Lane l) { return l.sum(l.quad(), l.index + 1); }},
    {"quad_broadcast_first(v)", [](Lane l) { return Lane::v(l.firstFrom(l.quad())); }},
    {"quad_is_first()", [](Lane l) { return l.index == l.firstFrom(l.quad()) ? 1 : 0; }},
    {"ushort(quad_ballot(true))", [](Lane l) { return static_cast<int>((l.active >> l.quad()) & 15); }},
    {"quad_any(lane % 4 == 0)", [](Lane l) { return l.isActive(l.quad()) ? 1 : 0; }},
};

class Simdgroup : public DeviceTest {
protected:
    // One SIMD-group for each mask of active lanes.
    void check(std::span<const LaneCase> cases, const std::vector<std::uint32_t>& masks) const {
        std::string source = fmt::format(R"(
            kernel void k(device int* out, constant uint* masks, uint i [[thread_position_in_grid]]) {{
                int lane = i % 32, v = (lane * 7 + 3) % 32 - 11;
                if (!(masks[i / 32] >> lane & 1)) return;
                out += i * {};)",
                                         cases.size());
        for (const LaneCase& each : cases) {
            source += fmt::format("*out++ = {};\n", each.expression);
        }
        std::vector<int> out(masks.size() * 32 * cases.size());
        run(kernel(source + "}"), groups(1, masks.size() * 32), {out, masks});

        for (std::size_t i = 0; i < out.size(); ++i) {
            const std::size_t thread = i / cases.size();
            const Lane lane{static_cast<int>(thread % 32), masks[thread / 32]};
            const auto& [expression, expected] = cases[i % cases.size()];
            ASSERT_EQ(out[i], lane.isActive(lane.index) ? expected(lane) : 0)
                << fmt::format("{} in lane {} of {:#x}", expression, lane.index, lane.active);
        }
    }
};

TEST_P(Simdgroup, ShufflesTakeTheRightLane) {
    check(shuffles, {~0U, ~0U});
}

TEST_P(Simdgroup, CollectivesSkipInactiveLanes) {
    check(collectives, {~0U, 0x9e3779b8, 0x80000000, 0x0000ffff});
}

INGOT_ON_EVERY_DEVICE(Simdgroup);

}  // namespace
}  // namespace ingot::test
