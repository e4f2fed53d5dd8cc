#pragma once

#include <cstdint>

namespace ingot {

constexpr std::uint64_t divideRoundingUp(std::uint64_t value, std::uint64_t divisor) {
    return (value / divisor) + (value % divisor == 0 ? 0 : 1);
}

constexpr std::uint64_t roundUp(std::uint64_t value, std::uint64_t step) {
    return divideRoundingUp(value, step) * step;
}

constexpr std::uint64_t roundDown(std::uint64_t value, std::uint64_t step) {
    return value - (value % step);
}

}  // namespace ingot
