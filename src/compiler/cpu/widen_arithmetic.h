// Widens the instructions that only compute, by hand where LLVM would fall back to one lane at a time.
#pragma once

#include "compiler/cpu/lanes.h"

namespace ingot::cpu {

/// Adds a division's run starts itself, since it uses them.
llvm::Value* widenArithmetic(Lanes& lanes, llvm::Instruction& instruction);

/// Rewrites `a % b` as `a - a / b * b`, which shares the quotient and needs no shape rule of its own.
void expandRemainders(llvm::Function& function);

}  // namespace ingot::cpu
