// Turns the code of one SIMD-group into the code of its whole threadgroup.
//
// One core runs the threadgroup, so a SIMD-group cannot stop and wait. Instead the code is cut into phases at its
// barriers and yields, and each phase runs for every SIMD-group in turn. Values that outlive their phase are computed
// again if that is cheap, kept once if the whole threadgroup agrees on them, and otherwise kept for each SIMD-group.
#pragma once

#include "compiler/cpu/workspace.h"

#include <llvm/IR/ValueHandle.h>

namespace ingot::cpu {

/// What is known of the threadgroup as a whole. It must be found before widening.
struct Agreement {
    /// The SIMD-groups that have not returned always stop at the same barrier, so one phase follows another directly.
    /// Otherwise each has its own place in the code, and a scheduler resumes them.
    bool inStep = true;
    /// Some may return while others go on to a barrier.
    bool mayLeaveEarly = false;
    std::vector<llvm::WeakVH> commonValues;
};

Agreement findAgreement(llvm::Function& function);

/// `createCount` gives the number of SIMD-groups.
void splitAtBarriers(llvm::Function& function, const Agreement& agreement, Workspace& workspace,
                     llvm::function_ref<llvm::Value*(ir::Builder&)> createCount);

}  // namespace ingot::cpu
