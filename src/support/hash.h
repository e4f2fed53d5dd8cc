// 128-bit digests, for cache keys and for finding damage. They do not resist an attacker.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace ingot {

struct Digest {
    std::uint64_t high = 0;
    std::uint64_t low = 0;

    [[nodiscard]] std::string hex() const;
    auto operator<=>(const Digest&) const = default;
};

Digest digestOf(std::string_view bytes);

}  // namespace ingot
