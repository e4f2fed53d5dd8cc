// MSL to kernel IR and reflection. docs/internals.md describes kernel IR.
#pragma once

#include "abi/kernel.h"
#include "abi/library.h"

#include <memory>
#include <string_view>
#include <vector>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace ingot::frontend {

/// Where line tables and diagnostics place the standard library's files.
constexpr std::string_view libraryFolder = "/<metal>";

/// Throws a compile error that holds the diagnostics. In a unit with many instantiations of kernel templates, the body
/// of each is instantiated, and its errors are found, when it is loaded.
abi::CompiledSource compile(const abi::Source& source);

/// One of the unit's files, named as in its line tables. Empty if it has none such.
std::string sourceText(const abi::Unit& unit, const std::string& path);

struct LoadedKernel {
    std::unique_ptr<llvm::Module> module;
    std::vector<abi::ArgumentTraits> arguments;  ///< With `index` and `exists` filled in.
};

/// The kernel IR of one kernel, with its function constants bound.
LoadedKernel loadKernel(llvm::LLVMContext& context, const abi::Unit& unit, const abi::Specialization& specialization);

/// Writes the precompiled standard library beside its text. Without it, each compilation parses the text.
void precompileStandardLibrary();

}  // namespace ingot::frontend
