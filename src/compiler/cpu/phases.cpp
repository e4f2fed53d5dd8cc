#include "compiler/cpu/phases.h"

namespace ingot::cpu {
namespace {

using namespace llvm;
using PhaseStarts = DenseMap<BasicBlock*, Phase*>;

void noteWhereLive(Instruction& value, const PhaseStarts& starts) {
    SmallSetVector<BasicBlock*, 8> liveIn;
    auto neededIn = [&](BasicBlock* block) {
        if (block != value.getParent()) liveIn.insert(block);
    };
    for (const Use& use : value.uses()) {
        auto* phi = dyn_cast<PHINode>(use.getUser());
        neededIn(phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent());
    }
    for (std::size_t next = 0; next < liveIn.size(); ++next) {
        if (Phase* phase = starts.lookup(liveIn[next])) phase->liveOnEntry.push_back(&value);
        for_each(predecessors(liveIn[next]), neededIn);
    }
}

}  // namespace

std::vector<Phase> cutIntoPhases(Function& function) {
    BasicBlock& entry = function.getEntryBlock();
    std::vector<Phase> phases{{.first = entry.splitBasicBlock(entry.begin(), "start")}};
    for (AllocaInst* variable : ir::instructionsOf<AllocaInst>(function)) variable->moveBefore(entry.begin());
    for (CallInst* call : ir::instructionsOf<CallInst>(function)) {
        const ir::Intrinsic intrinsic = ir::intrinsicOf(*call);
        if (intrinsic != ir::Intrinsic::Barrier && intrinsic != ir::Intrinsic::Yield) continue;
        phases.push_back({.first = call->getParent()->splitBasicBlock(call, "resume"),
                          .followsBarrier = intrinsic == ir::Intrinsic::Barrier});
        call->eraseFromParent();
    }

    PhaseStarts starts;
    for (Phase& phase : phases) starts[phase.first] = &phase;
    for (Phase& phase : phases) {
        phase.blocks.insert(phase.first);
        for (std::size_t next = 0; next < phase.blocks.size(); ++next) {
            for (BasicBlock* to : successors(phase.blocks[next])) {
                if (!starts.contains(to)) phase.blocks.insert(to);
            }
        }
    }
    for (BasicBlock& block : drop_begin(function)) {
        for (Instruction& value : block) noteWhereLive(value, starts);
    }
    return phases;
}

}  // namespace ingot::cpu
