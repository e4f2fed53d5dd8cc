// `MTL::DataType` to and from the types of reflection.
#pragma once

#include "abi/reflection.h"

#include <Metal/MTLDataType.hpp>

namespace ingot::metal {

MTL::DataType dataTypeOf(const abi::Type& type);

/// Throws unless `type` is a scalar or a vector.
abi::Type scalarOrVector(MTL::DataType type);

}  // namespace ingot::metal
