// Reroutes a function's control flow without changing what any one thread computes.
//
// While an editor lives, values that cross blocks are in stack slots, so edges can move without any care for phis or
// dominance. Each slot is reset at the head of its loops: on a path that skips a definition the value is then
// undefined rather than left over from the last iteration, which would make uniform values look divergent.
#pragma once

#include "compiler/ir/intrinsics.h"

#include <llvm/ADT/SetVector.h>

#include <utility>
#include <vector>

namespace ingot::ir {

using Edge = std::pair<llvm::BasicBlock*, llvm::BasicBlock*>;
using BlockSet = llvm::SmallSetVector<llvm::BasicBlock*, 8>;

/// One block that stands for several targets, and the flags that remember which was meant.
struct Hub {
    llvm::BasicBlock* block;
    std::vector<llvm::BranchInst*> branches;  ///< The chain that tests the flags, from `block` on.
    std::vector<std::pair<llvm::BasicBlock*, llvm::AllocaInst*>> flags;
};

class FlowEditor {
public:
    explicit FlowEditor(llvm::Function& function);
    FlowEditor(const FlowEditor&) = delete;
    FlowEditor& operator=(const FlowEditor&) = delete;
    ~FlowEditor();

    llvm::AllocaInst* createSlot(llvm::Type* type);

    /// A block that only branches to `target`, placed before `before` or at the end.
    llvm::BasicBlock* createBlock(const char* name, llvm::BasicBlock* target, llvm::BasicBlock* before);

    /// The targets are tested in the order given.
    Hub createHub(llvm::ArrayRef<llvm::BasicBlock*> targets, llvm::BasicBlock* before);

    /// Sends edges that end at the hub's targets to `via`, which must lead to the hub.
    void reroute(llvm::ArrayRef<Edge> edges, const Hub& hub, llvm::BasicBlock* via);

    /// Sends `edges`, which are a loop's back edges and exits, through one new latch: the hub's block.
    Hub funnel(llvm::BasicBlock* header, llvm::ArrayRef<Edge> edges, llvm::BasicBlock* before);

private:
    llvm::Function& function_;
    std::vector<llvm::AllocaInst*> slots_;
};

}  // namespace ingot::ir
