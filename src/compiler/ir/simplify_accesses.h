// Reduces every memory access to loads and stores of single numbers, which the back ends regroup in their own ways.
#pragma once

namespace llvm {
class Function;
}

namespace ingot::ir {

void simplifyAccesses(llvm::Function& function);

}  // namespace ingot::ir
