#pragma once

#include "abi/reflection.h"
#include "metal/object.h"

namespace ingot::metal {

/// What a binding points or refers to.
const abi::Type& typeOf(const MTL::BufferBinding* binding);

}  // namespace ingot::metal
