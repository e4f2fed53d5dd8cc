// Where the scalars of an MSL type lie in memory.
#pragma once

#include "abi/reflection.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ingot::cli {

/// Scalars of one type with no gap between them.
struct Run {
    std::uint64_t offset = 0;
    abi::ScalarType scalar = abi::ScalarType::UChar;
    std::uint64_t count = 0;
};

/// Visits, in order, the scalars of `elements` consecutive values. A pointer is a ulong, and an opaque type is bytes.
void forEachRun(const abi::Type& type, std::uint64_t elements, const std::function<void(const Run&)>& visit);

std::uint64_t scalarCount(const abi::Type& type);

/// The one scalar type that a type is made of, unless it mixes several.
std::optional<abi::ScalarType> uniformScalar(const abi::Type& type);

/// The distance between two elements of a buffer. It is 1 for `void`.
std::uint64_t strideOf(const abi::Type& type);

/// The size without the padding at the end, which a caller need not supply.
std::uint64_t usedBytes(const abi::Type& type);

/// The dimensions of one value as an array of scalars: none for `float`, (4, 3) for `float4x3`.
std::vector<std::uint64_t> shapeOf(const abi::Type& type);

/// The elements of an array, the columns of a matrix or the components of a vector.
struct Sequence {
    abi::Type element;
    std::uint64_t count = 0;
};
std::optional<Sequence> asSequence(const abi::Type& type);

abi::Type scalarType(abi::ScalarType scalar);

/// Fails where the product would pass 2^60, so that sums of a few such numbers cannot wrap either.
std::uint64_t checkedProduct(std::uint64_t left, std::uint64_t right);

}  // namespace ingot::cli
