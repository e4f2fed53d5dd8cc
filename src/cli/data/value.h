// The value of a `name=value` word, read as the type of the parameter that it is for.
#pragma once

#include "abi/reflection.h"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ingot::cli {

/// How a buffer looks as a NumPy array.
struct ArrayForm {
    abi::Type dtype;
    std::vector<std::uint64_t> shape;
    bool skipsPadding = false;  ///< It holds only the scalars of each element: three for a `float3`.
};

/// Checked and measured, but not yet loaded, so that the bytes can go straight into their buffer.
struct Value {
    std::uint64_t bytes = 0;
    std::function<void(std::byte* zeroed)> fill;
    std::optional<ArrayForm> form;  ///< Of a value that came from an array.
};

/// `seed` decides what `random:N` makes.
Value parseValue(const std::string& text, const abi::Argument& argument, std::uint64_t seed);

/// One value of a type, from numbers or JSON.
std::vector<std::uint8_t> parseConstant(const std::string& text, const abi::Type& type);

// The kinds of value, one to a file.

/// Nothing, unless `text` starts as `zeros:N`, `random:N` or `iota:N` do.
std::optional<Value> parseGenerator(const std::string& text, const abi::Type& type, std::uint64_t seed);
/// A list of numbers or JSON. With `single` it must be one element.
Value parseLiteral(const std::string& text, const abi::Type& type, bool single);
Value openDataFile(const std::string& path, const abi::Type& type);

/// The parts of `text` between commas, without the spaces around them.
std::vector<std::string> splitAtCommas(const std::string& text);

}  // namespace ingot::cli
