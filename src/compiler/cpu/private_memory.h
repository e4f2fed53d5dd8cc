// Gives each lane its own copy of the variables that could not be kept in registers.
//
// Where every access to a variable is in sight, the lanes' copies are interleaved word by word, so that an index
// common to the SIMD-group reads one vector. Otherwise the copies lie one after another.
#pragma once

#include "compiler/cpu/workspace.h"

namespace ingot::cpu {

void placePrivateMemory(llvm::Function& function, Workspace& workspace);

}  // namespace ingot::cpu
