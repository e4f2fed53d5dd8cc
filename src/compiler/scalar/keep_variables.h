// Lets a debugger print the source's variables, though later passes need them in registers.
//
// Each small variable gets a copy in memory, which the debug information describes and which is brought up to date
// after every write. The kernel never reads the copy, so what the passes learn about it stays the same.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace ingot::scalar {

/// Before calls are inlined.
void keepVariables(llvm::Module& module);

/// After that. A load whose value the kernel never uses may be from an argument that is not bound, or out of bounds. So
/// it is not made for a copy's sake, and the copy shows zero.
void dropLoadsForCopiesAlone(llvm::Function& kernel);

}  // namespace ingot::scalar
