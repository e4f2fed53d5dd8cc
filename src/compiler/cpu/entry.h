// The loop over work items that the CPU device calls.
#pragma once

#include "abi/kernel.h"

namespace llvm {
class Function;
}

namespace ingot::cpu {

/// Replaces `item`, a function of (header, workspace, x, y, z), by an `abi::CpuEntry` that holds it inline. Along a
/// packed axis the position counts SIMD-groups.
llvm::Function& createEntry(llvm::Function& item, const abi::Variant& variant, std::size_t argumentCount);

}  // namespace ingot::cpu
