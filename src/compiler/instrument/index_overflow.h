// Finds addresses that are computed from an integer that overflowed, and blames the operation that overflowed.
//
// Hashes wrap on purpose, and then keep some of the bits. So masks, remainders and long shifts clear the blame.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

/// Tells the user's operations from the library's and the optimiser's, and signed from unsigned.
void markSourceArithmetic(llvm::Function& function);

/// Before the loads of `kernel` become events, which hide where they read from.
void markUnsignedArguments(llvm::Function& kernel, const abi::KernelInfo& info);

/// Once every access is an event.
void trackIndexOverflow(llvm::Function& function, Sites& sites);

}  // namespace ingot::instrument
