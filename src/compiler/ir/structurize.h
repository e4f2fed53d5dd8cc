// Rewrites divergent control flow, and only that, into the two forms that `Divergence` understands.
//
// Afterwards the lanes that execute a block follow from the regions around it, which is what both masking on a CPU
// and naming a warp's participants on a GPU need. Uniform branches keep their shape, so they stay real branches.
// Where the order of two paths is free, one with no barrier goes first: its threads are on their way to return, and
// the barrier must see what they wrote. Removes the anchors, whose work is then done.
#pragma once

#include "compiler/ir/divergence.h"

namespace ingot::ir {

void structurize(llvm::Function& function, Scope scope);

}  // namespace ingot::ir
