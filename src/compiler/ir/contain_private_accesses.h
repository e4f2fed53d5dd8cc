// Keeps a variable index within its private array.
//
// Real kernels let their spare threads store outside one, and never read the result. That harms nothing where the
// array becomes registers, so it must harm nothing here. Such an access goes to a spare element at the array's end.
#pragma once

namespace llvm {
class Function;
}

namespace ingot::ir {

/// After optimisation, so that only arrays which stay in memory pay for it.
void containPrivateAccesses(llvm::Function& function);

}  // namespace ingot::ir
