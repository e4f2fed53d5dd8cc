// Which threads exist, and what each is told about its place.
#include "execution/execution.h"

namespace ingot::test {
namespace {

using abi::Extent;

struct Place {
    Extent position;
    Extent group;
    Extent local;
    Extent size;
    std::uint32_t index;
};

/// In the order of the threads' positions, x first.
std::vector<Place> placesIn(const runtime::Geometry& geometry) {
    const auto& [grid, full] = geometry;
    std::vector<Place> places(runtime::volume(grid));
    for (std::uint32_t id = 0; id < places.size(); ++id) {
        Place& place = places[id];
        place.position = {id % grid[0], id / grid[0] % grid[1], id / grid[0] / grid[1]};
        for (int axis = 0; axis < 3; ++axis) {
            place.group[axis] = place.position[axis] / full[axis];
            place.local[axis] = place.position[axis] % full[axis];
            place.size[axis] = std::min(full[axis], grid[axis] - place.group[axis] * full[axis]);
        }
        place.index = (place.local[2] * place.size[1] + place.local[1]) * place.size[0] + place.local[0];
    }
    return places;
}

std::uint32_t runsOf(std::uint32_t length, const Extent& size) {
    return (size[0] * size[1] * size[2] + length - 1) / length;
}

std::vector<runtime::Geometry> awkwardGeometries() {
    return {
        threads(1, 1),
        threads(100, 32),
        threads(5, 64),
        threads(2100, 1024),
        groups(70, 1),
        groups(3, 33),
        threads({37, 21}, {16, 16}),
        threads({10, 9}, {7, 5}),
        groups({5, 40}, {1, 1}),
        threads({9, 7, 5}, {4, 3, 2}),
        groups({2, 3, 2}, {8, 2, 4}),
        threads({2, 1, 300}, {1, 1, 128}),
    };
}

const Source builtins(R"(
kernel void builtins(device uint* out,
                     uint3 position [[thread_position_in_grid]], uint3 grid [[threads_per_grid]],
                     uint3 group [[threadgroup_position_in_grid]], uint3 groups [[threadgroups_per_grid]],
                     uint3 local [[thread_position_in_threadgroup]], uint3 size [[threads_per_threadgroup]],
                     uint3 full [[dispatch_threads_per_threadgroup]], uint index [[thread_index_in_threadgroup]],
                     uint lane [[thread_index_in_simdgroup]], uint simdgroup [[simdgroup_index_in_threadgroup]],
                     uint simdgroups [[simdgroups_per_threadgroup]],
                     uint full_simdgroups [[dispatch_simdgroups_per_threadgroup]],
                     uint width [[threads_per_simdgroup]], uint quad_lane [[thread_index_in_quadgroup]],
                     uint quad [[quadgroup_index_in_threadgroup]], uint quads [[quadgroups_per_threadgroup]]) {
    device packed_uint3* row = (device packed_uint3*)out + ((position.z * grid.y + position.y) * grid.x + position.x) * 10;
    row[0] = position;
    row[1] = grid;
    row[2] = group;
    row[3] = groups;
    row[4] = local;
    row[5] = size;
    row[6] = full;
    row[7] = uint3(index, lane, simdgroup);
    row[8] = uint3(simdgroups, full_simdgroups, width);
    row[9] = uint3(quad_lane, quad, quads);
})");

TEST_P(Execution, BuiltinsDescribeEveryThreadOfFullAndEdgeThreadgroups) {
    const PipelineHandle code = kernel(builtins);
    for (const runtime::Geometry& geometry : awkwardGeometries()) {
        const auto& [grid, full] = geometry;
        Extent groupCount;
        for (int axis = 0; axis < 3; ++axis) groupCount[axis] = (grid[axis] + full[axis] - 1) / full[axis];
        Words expected;
        for (const auto& [position, group, local, size, index] : placesIn(geometry)) {
            for (const Extent& three :
                 {position, grid, group, groupCount, local, size, full, Extent{index, index % 32, index / 32},
                  Extent{runsOf(32, size), runsOf(32, full), 32}, Extent{index % 4, index / 4, runsOf(4, size)}}) {
                expected.insert(expected.end(), three.begin(), three.end());
            }
        }
        expectOutput(code, geometry, expected);
    }
}

const Source increment(R"(
kernel void increment(device uint* out, uint3 position [[thread_position_in_grid]], uint3 grid [[threads_per_grid]]) {
    uint id = (position.z * grid.y + position.y) * grid.x + position.x;
    out[id] += id + 1;
})");

TEST_P(Execution, IndependentThreadsEachRunOnceHoweverTheyAreGrouped) {
    const PipelineHandle code = kernel(increment);
    std::vector<runtime::Geometry> geometries = awkwardGeometries();
    geometries.insert(geometries.end(), {groups(100003, 1), groups({1, 70001}, 1), groups({1, 1, 70001}, 1),
                                         threads({1001, 77}, {2, 2})});
    for (const runtime::Geometry& geometry : geometries) {
        expectOutput(code, geometry,
                     tabulate(runtime::volume(geometry.threads), [](auto i) { return untouched + i + 1; }));
    }
}

TEST_P(Execution, AGridWithAZeroExtentRunsNothing) {
    const PipelineHandle code = kernel(increment);
    for (const runtime::Geometry& geometry : {threads(0, 32), threads({8, 0}, 8), groups({1, 1, 0}, 32)}) {
        expectOutput(code, geometry, {});
    }
}

const Source laneNeighbours(R"(
kernel void lane_neighbours(device uint* out, uint3 position [[thread_position_in_grid]], uint3 grid [[threads_per_grid]]) {
    uint id = (position.z * grid.y + position.y) * grid.x + position.x;
    out[2 * id] = simd_sum(1u);
    out[2 * id + 1] = simd_broadcast_first(id);
})");

TEST_P(Execution, LanesStayDenseInEdgeThreadgroups) {
    const PipelineHandle code = kernel(laneNeighbours);
    std::vector<runtime::Geometry> geometries = awkwardGeometries();
    // CUDA has at most 65,535 blocks along y and z.
    geometries.insert(geometries.end(), {groups({1, 65600}, 2), groups({1, 1, 65600}, 2)});
    for (const runtime::Geometry& geometry : geometries) {
        const auto& [grid, full] = geometry;
        Words expected;
        for (const auto& [position, group, local, size, index] : placesIn(geometry)) {
            const std::uint32_t first = index / 32 * 32;
            const std::uint32_t x = group[0] * full[0] + first % size[0];
            const std::uint32_t y = group[1] * full[1] + first / size[0] % size[1];
            const std::uint32_t z = group[2] * full[2] + first / size[0] / size[1];
            expected.push_back(std::min(32U, size[0] * size[1] * size[2] - first));
            expected.push_back((z * grid[1] + y) * grid[0] + x);
        }
        expectOutput(code, geometry, expected);
    }
}

const Source narrowBuiltins(R"(
uint2 extent [[threads_per_grid]];

static uint passed(uint value [[thread_position_in_grid]]) { return value; }

kernel void narrow_builtins(device uint* out, ushort2 position [[thread_position_in_grid]],
                            ushort2 local [[thread_position_in_threadgroup]], ushort lane [[thread_index_in_simdgroup]]) {
    out[position.y * extent.x + position.x] = passed(local.y * 10000 + local.x * 100 + lane);
})");

TEST_P(Execution, BuiltinsMayBeShortOrGlobalAndMeanNothingOnAHelper) {
    const runtime::Geometry geometry = threads({21, 13}, {8, 6});
    Words expected;
    for (const Place& place : placesIn(geometry))
        expected.push_back(place.local[1] * 10000 + place.local[0] * 100 + place.index % 32);
    expectOutput(narrowBuiltins, geometry, expected);
}

}  // namespace
}  // namespace ingot::test
