#include "compiler/instrument/control_events.h"

#include "compiler/ir/loop_analyses.h"
#include "compiler/ir/loop_polls.h"

namespace ingot::instrument {

using namespace llvm;

void observeControl(Function& function, Sites& sites) {
    if (function.getName() == ir::kernelName) ir::insertYields(function);
    for (Instruction* instruction : ir::instructionsOf(function)) {
        Builder builder(instruction);
        const ir::Intrinsic intrinsic = ir::intrinsicOf(*instruction);
        if (isa<FenceInst>(instruction)) {
            sites.send(*instruction, builder, {.kind = SiteKind::Fence});
        } else if (intrinsic == ir::Intrinsic::SimdBarrier) {
            sites.send(*instruction, builder, {.kind = SiteKind::SimdBarrier}, instruction->getOperand(0));
        } else if (intrinsic == ir::Intrinsic::Barrier) {
            sites.send(*instruction, builder, {.kind = SiteKind::BarrierArrival}, instruction->getOperand(0));
            builder.SetInsertPoint(instruction->getNextNode());
            sites.send(*instruction, builder, {.kind = SiteKind::BarrierRelease}, instruction->getOperand(0));
        }
    }
    ir::LoopAnalyses analyses(function);
    for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
        if (analyses.evolution.getSmallConstantMaxTripCount(loop) != 0) continue;
        Builder builder(&*loop->getHeader()->getFirstInsertionPt());
        // The branch back to a loop's head has the line of its `for` or `while`.
        Instruction* back = loop->getLoopLatch() ? loop->getLoopLatch()->getTerminator() : nullptr;
        if (back && loop->getStartLoc()) back->setDebugLoc(loop->getStartLoc());
        sites.send(back ? *back : *builder.GetInsertPoint(), builder, {.kind = SiteKind::Iteration});
    }
}

}  // namespace ingot::instrument
