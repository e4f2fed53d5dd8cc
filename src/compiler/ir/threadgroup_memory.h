// Lays a kernel's `threadgroup` variables out in one block of memory.
#pragma once

#include <cstdint>

namespace llvm {
class Function;
class Module;
class Value;
}  // namespace llvm

namespace ingot::ir {

/// The block's size, a multiple of 16. Optimisation can only shrink it.
std::uint64_t staticThreadgroupBytes(llvm::Module& module);

/// Replaces each variable by its place in the block at `base`, a threadgroup pointer from the function's entry block.
void placeThreadgroupVariables(llvm::Function& function, llvm::Value* base);

}  // namespace ingot::ir
