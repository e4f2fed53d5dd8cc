// Widens atomic and volatile accesses.
#pragma once

#include "compiler/cpu/lanes.h"

namespace ingot::cpu {

llvm::Value* widenAtomic(Lanes& lanes, llvm::Instruction& access);

}  // namespace ingot::cpu
