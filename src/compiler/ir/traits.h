// Reads off a prepared kernel what the runtime must know about it.
#pragma once

#include "abi/kernel.h"

namespace llvm {
class Function;
}

namespace ingot::ir {

/// `arguments` come from the front end, and gain `used` and `written`.
abi::KernelTraits findTraits(llvm::Function& kernel, std::vector<abi::ArgumentTraits> arguments);

}  // namespace ingot::ir
