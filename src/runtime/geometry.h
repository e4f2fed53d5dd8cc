// The size of a dispatch, and its division into threadgroups.
#pragma once

#include "abi/dispatch.h"
#include "support/arithmetic.h"

#include <array>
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

using ingot::divideRoundingUp;
using ingot::roundUp;

}  // namespace ingot::runtime
