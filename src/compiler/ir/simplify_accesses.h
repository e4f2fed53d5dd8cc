// Reduces every memory access to loads and stores of single numbers, which the back ends regroup in their own ways.
#pragma once

namespace llvm {
class Function;
class MemIntrinsic;
}  // namespace llvm

namespace ingot::ir {

void simplifyAccesses(llvm::Function& function);

/// Replaces one `memcpy`, `memmove` or `memset`.
void expandBlockAccess(llvm::MemIntrinsic& call);

}  // namespace ingot::ir
