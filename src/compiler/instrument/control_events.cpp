#include "compiler/instrument/control_events.h"

#include "compiler/ir/loop_analyses.h"
#include "compiler/ir/loop_polls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>

namespace ingot::instrument {
namespace {

using namespace llvm;

constexpr unsigned briefLoopIterations = 256;
constexpr const char* loopEndMarker = "ingot.loop_end";

bool onlyReturns(const BasicBlock* block, const Sites& sites) {
    const auto works = [&](const Instruction& each) { return sites.of(each) != nullptr; };
    SmallPtrSet<const BasicBlock*, 4> seen;
    for (; block && seen.insert(block).second && none_of(*block, works); block = block->getUniqueSuccessor()) {
        if (isa<ReturnInst>(block->getTerminator())) return true;
    }
    return false;
}

/// Null if the way out of a loop that starts at `exit` is a `return`.
BasicBlock* findLoopEnd(BasicBlock* exit) {
    const auto isMarker = [](const Instruction& each) {
        const auto* call = dyn_cast<CallInst>(&each);
        return call && call->getCalledOperand()->getName() == loopEndMarker;
    };
    SmallPtrSet<const BasicBlock*, 4> seen;
    for (; exit && seen.insert(exit).second; exit = exit->getUniqueSuccessor()) {
        if (any_of(*exit, isMarker)) return exit;
    }
    return nullptr;
}

/// A `return` inside a loop with a barrier is anchored, and led through the loop's latch, which is anchored too.
bool isReturnThroughLatch(const BasicBlock* from, const BasicBlock* to) {
    const auto isAnchored = [](const BasicBlock* block) {
        return any_of(*block, [](const Instruction& each) { return ir::intrinsicOf(each) == ir::Intrinsic::Anchor; });
    };
    if (!isAnchored(to)) return false;
    while (from && !isAnchored(from)) from = from->getSinglePredecessor();
    return from != nullptr;
}

/// Signals wherever a thread that went round the barrier joins the path of those that went through it.
void observeSkips(CallInst& arrival, const LoopInfo& loops, const DominatorTree& dominators, Sites& sites) {
    BasicBlock* home = arrival.getParent();
    SmallSetVector<BasicBlock*, 16> after;
    after.insert(home);
    for (const Loop* loop = loops.getLoopFor(home); loop; loop = loop->getParentLoop()) {
        SmallVector<BasicBlock*> exits;
        loop->getExitBlocks(exits);
        for (BasicBlock* exit : exits) {
            BasicBlock* end = findLoopEnd(exit);
            if (end && !dominators.dominates(end, home)) after.insert(end);
        }
    }
    for (std::size_t next = 0; next < after.size(); ++next) {
        for (BasicBlock* successor : successors(after[next])) {
            if (!dominators.dominates(successor, home)) after.insert(successor);
        }
    }
    for (BasicBlock* block : drop_begin(after)) {
        const auto passed = [&](BasicBlock* from) { return after.contains(from) || isReturnThroughLatch(from, block); };
        if (all_of(predecessors(block), passed) || onlyReturns(block, sites)) continue;
        Builder builder(&block->front());
        PHINode* skipped = builder.CreatePHI(builder.getInt32Ty(), 2);
        for (BasicBlock* from : predecessors(block))
            skipped->addIncoming(builder.getInt32(passed(from) ? 0 : ir::constantArgument(arrival, 0) + 1), from);
        sites.signal(*block->getFirstInsertionPt(), SiteKind::SkippedBarrier, skipped);
    }
}

void observeIterations(Function& function, ir::LoopAnalyses& analyses, Sites& sites) {
    if (!isKernel(function)) {
        Builder builder(&*function.front().getFirstNonPHIOrDbgOrAlloca());
        sites.send(*builder.GetInsertPoint(), builder, {.kind = SiteKind::Iteration});
    }
    for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
        const unsigned bound = analyses.evolution.getSmallConstantMaxTripCount(loop);
        if (bound != 0 && bound <= briefLoopIterations && loop->isInnermost()) continue;
        Builder builder(&*loop->getHeader()->getFirstInsertionPt());
        // The branch back to a loop's head has the line of its `for` or `while`.
        Instruction* back = loop->getLoopLatch() ? loop->getLoopLatch()->getTerminator() : nullptr;
        if (back && loop->getStartLoc()) back->setDebugLoc(loop->getStartLoc());
        sites.send(back ? *back : *builder.GetInsertPoint(), builder, {.kind = SiteKind::Iteration});
    }
}

}  // namespace

void markLoopEnds(Function& function) {
    for (BasicBlock& block : function) {
        // Only Clang's name for a block tells the end of a loop from the way to a `return` inside it.
        const StringRef name = block.getName().rtrim("0123456789");
        if (name != "for.end" && name != "while.end" && name != "do.end") continue;
        Builder builder(&*block.getFirstInsertionPt());
        createMarker(builder, loopEndMarker, builder.getTrue());
    }
}

void observeControl(Function& function, Sites& sites) {
    if (isKernel(function)) ir::insertYields(function);
    std::vector<CallInst*> arrivals;
    for (Instruction* instruction : ir::instructionsOf(function)) {
        Builder builder(instruction);
        const ir::Intrinsic intrinsic = ir::intrinsicOf(*instruction);
        if (isa<FenceInst>(instruction)) {
            sites.send(*instruction, builder, {.kind = SiteKind::Fence});
        } else if (intrinsic == ir::Intrinsic::SimdBarrier) {
            sites.send(*instruction, builder, {.kind = SiteKind::SimdBarrier}, instruction->getOperand(0));
        } else if (intrinsic == ir::Intrinsic::Barrier) {
            arrivals.push_back(
                sites.send(*instruction, builder, {.kind = SiteKind::BarrierArrival}, instruction->getOperand(0)));
            builder.SetInsertPoint(instruction->getNextNode());
            sites.send(*instruction, builder, {.kind = SiteKind::BarrierRelease}, instruction->getOperand(0));
        }
    }
    ir::LoopAnalyses analyses(function);
    for (CallInst* arrival : arrivals) observeSkips(*arrival, analyses.loops, analyses.dominators, sites);
    for (CallInst* marker : markersIn(function, loopEndMarker)) marker->eraseFromParent();
    observeIterations(function, analyses, sites);
}

}  // namespace ingot::instrument
