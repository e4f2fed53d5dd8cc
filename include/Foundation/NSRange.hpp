#pragma once

#include "NSTypes.hpp"

namespace NS {

struct Range {
    Range() = default;
    constexpr Range(UInteger start, UInteger count) : location(start), length(count) {}
    static constexpr Range Make(UInteger start, UInteger count) { return {start, count}; }

    constexpr bool Equal(const Range& other) const { return location == other.location && length == other.length; }
    constexpr bool LocationInRange(UInteger index) const { return index >= location && index - location < length; }
    constexpr UInteger Max() const { return location + length; }

    UInteger location;
    UInteger length;
};

}  // namespace NS
