// LLVM's code generators.
#pragma once

#include "abi/kernel.h"

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace ingot::ir {

/// Also moves `module` to the machine's triple and data layout.
std::unique_ptr<llvm::TargetMachine> retarget(llvm::Module& module, const abi::Target& target);

/// A shared object for a CPU, and PTX for CUDA; or text, in the other forms.
std::string emit(llvm::Module& module, llvm::TargetMachine& machine, abi::CodeForm form);

}  // namespace ingot::ir
