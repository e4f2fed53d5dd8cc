// Specializes a kernel's module on the values of its function constants.
#pragma once

#include "abi/kernel.h"
#include "abi/reflection.h"

#include <vector>

namespace llvm {
class Module;
}

namespace ingot::frontend {

/// Gives every program-scope variable its final value, and returns each argument's index and whether it exists.
/// A constant with no value reads as zero.
std::vector<abi::ArgumentTraits> bindFunctionConstants(llvm::Module& module, const abi::KernelInfo& kernel,
                                                       const std::vector<abi::FunctionConstant>& constants,
                                                       const abi::Specialization& specialization);

}  // namespace ingot::frontend
