// The first argument of `__ingot_builtin`. Each is the MSL attribute of the same name.
#pragma once

#include <cstdint>

namespace ingot::ir {

enum class Builtin : std::uint8_t {
    ThreadPositionInGrid,
    ThreadsPerGrid,
    ThreadIndexInSimdgroup,
    ThreadIndexInQuadgroup,
    ThreadIndexInThreadgroup,
    ThreadPositionInThreadgroup,
    ThreadsPerThreadgroup,
    DispatchThreadsPerThreadgroup,
    ThreadgroupPositionInGrid,
    ThreadgroupsPerGrid,
    SimdgroupIndexInThreadgroup,
    SimdgroupsPerThreadgroup,
    DispatchSimdgroupsPerThreadgroup,
    QuadgroupIndexInThreadgroup,
    QuadgroupsPerThreadgroup,
    DispatchQuadgroupsPerThreadgroup,
    ThreadsPerSimdgroup,
    GridOrigin,
};

}  // namespace ingot::ir
