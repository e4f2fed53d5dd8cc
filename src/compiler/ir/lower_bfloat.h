// Removes the `bfloat` type: values become 16-bit integers, and each operation is done in `float` and rounded.
//
// LLVM's own lowering calls into a runtime library that users may lack, or uses instructions that flush denormals.
#pragma once

namespace llvm {
class Module;
}

namespace ingot::ir {

void lowerBfloat(llvm::Module& module);

}  // namespace ingot::ir
