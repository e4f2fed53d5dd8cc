// The NVIDIA back end: one thread to a CUDA thread, and one SIMD-group to a warp.
#pragma once

#include "abi/kernel.h"

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace ingot::ptx {

/// Replaces a prepared kernel by a CUDA entry, and returns `abi::Code::coarsening`.
std::uint32_t lower(llvm::Function& kernel, const abi::Variant& variant, llvm::TargetMachine& machine);

}  // namespace ingot::ptx
