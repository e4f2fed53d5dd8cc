// From the IR that Clang emits to kernel IR.
#pragma once

#include "compiler/frontend/entry_point.h"

namespace llvm {
class Module;
}

namespace ingot::frontend {

/// Removes what Clang says that is untrue of Metal, or is only a trace of how the front end works.
void tidyKernelModule(llvm::Module& module);

/// Adds `ingot.kernel`, which calls the kernel, and gives program-scope built-in inputs their values.
void addEntryFunction(llvm::Module& module, const EntryPoint& entry);

/// Gives `coherent` its meaning. Fences already order all memory across the device, and with this barriers do too.
void fenceBarriers(llvm::Module& module);

/// Makes everything but the entry internal, and removes what it does not reach.
void keepOnlyReached(llvm::Module& module);

}  // namespace ingot::frontend
