// Cuts a function at its barriers and yields, and finds the values that cross each cut.
#pragma once

#include "compiler/ir/intrinsics.h"

#include <llvm/ADT/SetVector.h>

namespace ingot::cpu {

struct Phase {
    llvm::BasicBlock* first;
    bool followsBarrier = false;
    /// All that `first` reaches without passing a cut. Phases may overlap.
    llvm::SetVector<llvm::BasicBlock*> blocks;
    std::vector<llvm::Instruction*> liveOnEntry;
};

/// Leaves only allocas in the entry block. Phase 0 follows it, and each other follows a call that is now removed.
std::vector<Phase> cutIntoPhases(llvm::Function& function);

}  // namespace ingot::cpu
