// Lets a debugger print the source's variables, though later passes need them in registers.
//
// Each small variable gets a copy in memory, which the debug information describes and which is brought up to date
// after every write. The kernel never reads the copy, so what the passes learn about it stays the same.
#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace ingot::scalar {

/// Before calls are inlined.
void keepVariables(llvm::Module& module);

}  // namespace ingot::scalar
