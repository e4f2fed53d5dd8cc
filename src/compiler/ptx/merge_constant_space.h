// Moves everything in Metal's `constant` space to `device`: NVIDIA's constant bank is too small for buffers.
#pragma once

namespace llvm {
class Module;
}

namespace ingot::ptx {

void mergeConstantSpace(llvm::Module& module);

}  // namespace ingot::ptx
