// Gives Metal's meaning to the arithmetic that C++ leaves undefined, before any optimisation can exploit it.
//
// Integers wrap, shift counts use their low bits, division never traps, and conversion to an integer saturates.
#pragma once

#include "compiler/ir/intrinsics.h"

namespace ingot::ir {

void defineArithmetic(llvm::Function& function);

/// `divisor`, or 1 where dividing `dividend` by it would trap. Takes scalars or vectors.
llvm::Value* createSafeDivisor(Builder& builder, llvm::Value* dividend, llvm::Value* divisor, bool isSigned);

inline bool isSignedDivision(const llvm::Instruction& instruction) {
    return instruction.getOpcode() == llvm::Instruction::SDiv || instruction.getOpcode() == llvm::Instruction::SRem;
}

}  // namespace ingot::ir
