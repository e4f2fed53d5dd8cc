// The CPU back end: whole-kernel vectorisation, with one SIMD-group to a 32-lane vector.
#pragma once

#include "abi/kernel.h"

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace ingot::cpu {

/// Replaces a prepared kernel by an `abi::CpuEntry`, and returns the bytes of workspace that it needs.
std::uint64_t lower(llvm::Function& kernel, const abi::Variant& variant, llvm::TargetMachine& machine);

}  // namespace ingot::cpu
