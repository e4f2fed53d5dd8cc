#include "compiler/cpu/sink_rare_work.h"

#include "compiler/ir/intrinsics.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ProfDataUtils.h>

namespace ingot::cpu {
namespace {

using namespace llvm;

constexpr std::size_t mostCopies = 9;

bool isRare(const BasicBlock* block) {
    const BasicBlock* from = block->getSinglePredecessor();
    std::uint64_t onTrue = 0;
    std::uint64_t onFalse = 0;
    if (!from || !isa<BranchInst>(from->getTerminator()) ||
        !extractBranchWeights(*from->getTerminator(), onTrue, onFalse))
        return false;
    return from->getTerminator()->getSuccessor(0) == block ? onTrue * 100 < onFalse : onFalse * 100 < onTrue;
}

void sink(Instruction& value) {
    if (!value.getType()->isVectorTy() || isa<PHINode, FreezeInst>(value) || value.mayReadOrWriteMemory()) return;
    SmallSetVector<BasicBlock*, mostCopies> homes;
    for (User* user : value.users()) {
        BasicBlock* home = cast<Instruction>(user)->getParent();
        if (isa<PHINode>(user) || home == value.getParent() || !isRare(home)) return;
        homes.insert(home);
    }
    if (homes.size() > mostCopies) return;
    for (BasicBlock* home : homes) {
        Instruction* copy = value.clone();
        copy->insertBefore(home->getFirstInsertionPt());
        value.replaceUsesWithIf(copy, [&](Use& use) { return cast<Instruction>(use.getUser())->getParent() == home; });
    }
    value.eraseFromParent();
}

}  // namespace

void sinkRareWork(Function& function) {
    for (BasicBlock* block : post_order(&function)) {
        for (Instruction& value : make_early_inc_range(reverse(*block))) sink(value);
    }
}

}  // namespace ingot::cpu
