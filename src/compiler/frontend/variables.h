// Kernel IR for a debugger.
#pragma once

#include "compiler/frontend/frontend.h"

namespace ingot::frontend {

/// As `loadKernel`, but its debug information also describes variables and their types, which takes longer.
LoadedKernel loadKernelWithVariables(llvm::LLVMContext& context, const abi::Unit& unit,
                                     const abi::Specialization& specialization);

}  // namespace ingot::frontend
