// The size of a dispatch, and its division into threadgroups.
#pragma once

#include "abi/dispatch.h"
#include "support/arithmetic.h"

#include <array>
#include <bit>
#include <cstdint>

namespace ingot::runtime {

using Size = std::array<std::uint64_t, 3>;

struct Geometry {
    abi::Extent threads{};  ///< In the grid. A dispatch with a zero extent does nothing.
    abi::Extent groupSize{1, 1, 1};

    /// As `dispatchThreads` and `dispatchThreadgroups`. Both refuse a threadgroup or a grid that is past the limits.
    static Geometry ofThreads(const Size& threads, const Size& groupSize);
    static Geometry ofGroups(const Size& groups, const Size& groupSize);

    [[nodiscard]] abi::Extent groups() const;
    bool operator==(const Geometry&) const = default;
};

constexpr std::uint64_t volume(const abi::Extent& extent) {
    return std::uint64_t{extent[0]} * extent[1] * extent[2];
}

/// The place in the grid of a box's threadgroup number `item`.
constexpr abi::Extent positionOfGroup(const abi::DispatchHeader& box, std::uint64_t item) {
    abi::Extent position = box.origin;
    for (unsigned axis = 0; axis < 3; ++axis) {
        position[axis] += item % box.groupCount[axis];
        item /= box.groupCount[axis];
    }
    return position;
}

template <class Visit>
void forEachLane(std::uint32_t mask, Visit visit) {
    for (; mask != 0; mask &= mask - 1) {
        visit(static_cast<std::uint32_t>(std::countr_zero(mask)));
    }
}

using ingot::divideRoundingUp;
using ingot::roundUp;

}  // namespace ingot::runtime
