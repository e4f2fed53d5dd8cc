// A buffer after a run, as text or as a file.
#pragma once

#include "cli/data/value.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ingot::cli {

/// JSON in the form that `parseValue` reads. Values that are not finite are the strings "inf", "-inf" and "nan".
std::string formatValue(std::span<const std::byte> bytes, const abi::Argument& argument);

/// A .npy file is the header and then either the buffer itself or, without its padding, `dense`.
struct NpyFile {
    std::string header;
    std::optional<std::string> dense;
};

/// `form` is that of the array that the buffer was loaded from, if it was.
NpyFile encodeNpy(std::span<const std::byte> bytes, const abi::Argument& argument,
                  const std::optional<ArrayForm>& form);

/// In lower case, with its dot.
std::string extensionOf(const std::string& path);

}  // namespace ingot::cli
