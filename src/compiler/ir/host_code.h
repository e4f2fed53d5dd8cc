// What code that runs inside the user's process must not assume.
#pragma once

namespace llvm {
class Module;
}

namespace ingot::ir {

/// Drops the alignment that C++ promises for vectors, which real kernels do not keep, and makes large stack frames
/// touch each page, so that they meet the guard page rather than skip it.
void adaptToHost(llvm::Module& module);

}  // namespace ingot::ir
