// Widens SIMD-group functions, which become operations across a vector's lanes.
#pragma once

#include "compiler/cpu/lanes.h"
#include "compiler/ir/simd_operation.h"

namespace ingot::cpu {

inline bool isWidenedCollective(ir::Intrinsic intrinsic) {
    return ir::isCollective(intrinsic) && intrinsic != ir::Intrinsic::Barrier;
}

/// A scalar if the call is uniform, and otherwise a vector.
llvm::Value* widenCollective(Lanes& lanes, llvm::CallInst& call);

/// Each lane's result of reducing or scanning the active lanes of `values`.
llvm::Value* foldLanes(Lanes& lanes, const ir::SimdFold& fold, llvm::Value* values);

}  // namespace ingot::cpu
