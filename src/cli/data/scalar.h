// MSL's scalar types as text and as bytes.
#pragma once

#include "abi/reflection.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace ingot::cli {

struct ScalarFacts {
    std::string_view numpyName;  ///< NumPy has no bfloat, so its bits travel as uint16.
    std::string_view numpyCode;  ///< As in a .npy header, without the byte order.
    std::uint64_t largest = 0;   ///< Zero for a floating-point type.
    bool isSigned = false;
};

const ScalarFacts& factsOf(abi::ScalarType type);

/// Whether some scalar type could hold `text`.
bool isNumber(std::string_view text);

/// Fails if `text` is no number, or one that the type cannot hold. Only floating-point types round.
void parseScalar(std::string_view text, abi::ScalarType type, std::byte* destination);

/// Floating-point types round to nearest.
void storeReal(double value, abi::ScalarType type, std::byte* destination);

/// Integer types wrap.
void storeCount(std::uint64_t value, abi::ScalarType type, std::byte* destination);

/// The shortest text that `parseScalar` reads back as the same value.
std::string formatScalar(abi::ScalarType type, const std::byte* source);

}  // namespace ingot::cli
