// MSL to kernel IR and reflection. docs/internals.md describes kernel IR.
#pragma once

#include "abi/kernel.h"
#include "abi/library.h"

#include <memory>
#include <vector>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace ingot::frontend {

/// Throws a compile error that holds the diagnostics.
abi::CompiledSource compile(const abi::Source& source);

struct LoadedKernel {
    std::unique_ptr<llvm::Module> module;
    std::vector<abi::ArgumentTraits> arguments;  ///< With `index` and `exists` filled in.
};

/// The kernel IR of one kernel, with its function constants bound.
LoadedKernel loadKernel(llvm::LLVMContext& context, const abi::Unit& unit, const abi::Specialization& specialization);

}  // namespace ingot::frontend
