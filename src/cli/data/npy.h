// The header of NumPy's .npy format, with dtypes as MSL types.
#pragma once

#include "abi/reflection.h"

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::cli {

constexpr std::string_view npyMagic = "\x93NUMPY";

struct NpyHeader {
    /// Named as NumPy names it. A structured dtype is a struct, and one that MSL lacks, such as float64, is opaque.
    abi::Type dtype;
    std::vector<std::uint64_t> shape;
    std::uint64_t count = 0;  ///< The product of `shape`.
    bool bigEndian = false;
    bool fortranOrder = false;
};

/// Leaves `file` at the data. Fails unless the rest of its `fileSize` bytes are exactly that data.
NpyHeader readNpyHeader(std::istream& file, std::uint64_t fileSize);

/// Reads the data in C order and in this machine's byte order.
void readNpyData(std::istream& file, const NpyHeader& header, std::byte* destination);

std::string npyHeaderFor(const abi::Type& dtype, const std::vector<std::uint64_t>& shape);

}  // namespace ingot::cli
