#pragma once

#include "metal/object.h"
#include "runtime/command_list.h"

namespace ingot::metal {

/// Declares what the set held at its last `commit`.
void useResidencySet(const MTL::ResidencySet* set, runtime::CommandList& commands);

/// Throws if the set is null or another device's.
Ref<MTL::ResidencySet> holdResidencySet(const MTL::ResidencySet* set, const MTL::Device* device);

}  // namespace ingot::metal
