// Reports barriers and the ways round them, fences, and the iterations of loops.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

/// Before inlining, which renames blocks.
void markLoopEnds(llvm::Function& function);

void observeControl(llvm::Function& function, Sites& sites);

}  // namespace ingot::instrument
