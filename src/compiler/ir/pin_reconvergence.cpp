#include "compiler/ir/pin_reconvergence.h"

#include "compiler/ir/flow_editor.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ingot::ir {
namespace {

using namespace llvm;
using FunctionSet = SmallSetVector<Function*, 16>;

/// The functions that may execute an intrinsic that `matches`. An indirect call may reach any whose address is taken.
FunctionSet functionsReaching(Module& module, function_ref<bool(Intrinsic)> matches) {
    FunctionSet found;
    FunctionSet callIndirectly;
    for (Function& function : module) {
        for (CallInst* call : instructionsOf<CallInst>(function)) {
            if (matches(intrinsicOf(*call))) found.insert(&function);
            if (call->isIndirectCall()) callIndirectly.insert(&function);
        }
    }
    for (std::size_t next = 0; next < found.size(); ++next) {
        Function* function = found[next];
        if (function->hasAddressTaken()) found.set_union(callIndirectly);
        for (User* user : function->users()) {
            if (auto* call = dyn_cast<CallInst>(user)) found.insert(call->getFunction());
        }
    }
    return found;
}

bool isPinned(const BasicBlock& block) {
    return any_of(block, [](const Instruction& instruction) {
        const auto* call = dyn_cast<CallInst>(&instruction);
        return call && (call->isConvergent() || call->isIndirectCall());
    });
}

void anchorReturns(Function& function) {
    for (ReturnInst* exit : instructionsOf<ReturnInst>(function)) {
        if (!exit->getParent()->hasNPredecessorsOrMore(2)) continue;
        for (BasicBlock* from : predecessors(exit->getParent())) {
            if (!from->getSingleSuccessor()) continue;
            Builder builder(from->getTerminator());
            createIntrinsic(builder, Intrinsic::Anchor);
        }
    }
}

/// The block that `break` leads to, or null if the loop ends only by returning.
BasicBlock* findSourceEnd(const Loop& loop) {
    BasicBlock* block = &loop.getHeader()->getParent()->back();
    while (!loop.contains(block)) block = block->getPrevNode();
    for (int depth = 0; (block = block->getNextNode()) != nullptr;) {
        const StringRef name = block->getName().rtrim("0123456789");
        if (name == "for.cond" || name == "while.body" || name == "do.body") ++depth;
        if ((name == "for.end" || name == "while.end" || name == "do.end") && depth-- == 0) break;
    }
    return block;
}

void pinLoop(FlowEditor& editor, BasicBlock* header, BasicBlock* end) {
    const DominatorTree dominators(*header->getParent());
    BlockSet body;
    for (BasicBlock* block = header; block && block != end; block = block->getNextNode()) {
        if (dominators.dominates(header, block) && !isa<ReturnInst>(block->getTerminator())) body.insert(block);
    }

    // Exits that no collective operation precedes stay as they are, so that a counted loop still looks like one.
    BlockSet afterCollective;
    for (BasicBlock* block : body) {
        if (isPinned(*block)) afterCollective.insert(block);
    }
    if (afterCollective.empty()) return;
    for (std::size_t next = 0; next < afterCollective.size(); ++next) {
        for (BasicBlock* to : successors(afterCollective[next])) {
            if (to != header && body.contains(to)) afterCollective.insert(to);
        }
    }

    SetVector<Edge> edges;
    for (BasicBlock* from : body) {
        for (BasicBlock* to : successors(from)) {
            if (to == header || (!body.contains(to) && afterCollective.contains(from))) edges.insert({from, to});
        }
    }
    const Hub latch = editor.funnel(header, edges.getArrayRef(), body.back()->getNextNode());
    Builder builder(&latch.block->front());
    createIntrinsic(builder, Intrinsic::Anchor);
}

void pinLoops(Function& function) {
    EliminateUnreachableBlocks(function);
    // Clang folds a lone return into the block that reaches it, which may lie in a loop.
    for (ReturnInst* exit : instructionsOf<ReturnInst>(function)) exit->getParent()->splitBasicBlock(exit, "exit");

    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    if (loops.empty()) return;
    std::vector<Edge> extents;
    for (const Loop* loop : loops.getLoopsInPreorder()) extents.emplace_back(loop->getHeader(), findSourceEnd(*loop));
    FlowEditor editor(function);
    for (auto [header, end] : reverse(extents)) pinLoop(editor, header, end);
}

}  // namespace

void pinReconvergence(Module& module) {
    const FunctionSet collective = functionsReaching(module, isCollective);
    for (Function* function : collective) function->setConvergent();
    for (Function* function : functionsReaching(module, [](Intrinsic each) { return each == Intrinsic::Barrier; })) {
        anchorReturns(*function);
    }
    for (Function* function : collective) pinLoops(*function);
}

}  // namespace ingot::ir
