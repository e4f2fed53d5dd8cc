#include "compiler/ir/loop_polls.h"

#include "compiler/ir/loop_analyses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ingot::ir {
namespace {

using namespace llvm;

constexpr unsigned briefLoopIterations = 256;
constexpr unsigned briefInnermostIterations = 65536;

bool readsSharedState(const Instruction& instruction) {
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) return !load->isSimple();
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

/// The reads of shared state, inside `loop`, that `value` is computed from.
SmallVector<Instruction*> sharedReadsBehind(Value* value, const Loop& loop) {
    SmallVector<Instruction*> reads;
    SmallSetVector<Value*, 16> seen;
    seen.insert(value);
    for (std::size_t next = 0; next < seen.size(); ++next) {
        auto* instruction = dyn_cast<Instruction>(seen[next]);
        if (!instruction || !loop.contains(instruction)) continue;
        if (readsSharedState(*instruction)) {
            reads.push_back(instruction);
        } else {
            seen.insert_range(instruction->operand_values());
        }
    }
    return reads;
}

bool mayWait(const Loop& loop) {
    SmallPtrSet<Instruction*, 4> deciding;
    for (BasicBlock* block : loop.blocks()) deciding.insert_range(sharedReadsBehind(block->getTerminator(), loop));
    // A retry that also tests a fresh load, as a test-and-test-and-set lock does, is still a wait.
    return any_of(deciding, [&](Instruction* read) {
        auto* exchange = dyn_cast<AtomicCmpXchgInst>(read);
        return !exchange || sharedReadsBehind(exchange->getCompareOperand(), loop).empty();
    });
}

void insertAtHeaders(Function& function, Intrinsic intrinsic,
                     function_ref<bool(const Loop&, ScalarEvolution&)> needsOne) {
    LoopAnalyses analyses(function);
    for (const Loop* loop : analyses.loops.getLoopsInPreorder()) {
        if (!needsOne(*loop, analyses.evolution)) continue;
        Builder builder(&*loop->getHeader()->getFirstInsertionPt());
        createIntrinsic(builder, intrinsic);
    }
}

}  // namespace

void insertYields(Function& function) {
    insertAtHeaders(function, Intrinsic::Yield, [](const Loop& loop, ScalarEvolution& evolution) {
        // A loop that counts its own iterations ends whatever it reads.
        return mayWait(loop) && !evolution.hasLoopInvariantBackedgeTakenCount(&loop);
    });
}

void insertCancelPoints(Function& function) {
    insertAtHeaders(function, Intrinsic::CancelPoint, [](const Loop& loop, ScalarEvolution& evolution) {
        const unsigned bound = evolution.getSmallConstantMaxTripCount(&loop);
        return bound == 0 || bound > (loop.isInnermost() ? briefInnermostIterations : briefLoopIterations);
    });
}

void lowerCancelPoints(Function& function, function_ref<Value*(Builder&)> flagAddress,
                       function_ref<void(Builder&)> leave) {
    lowerCalls(function, Intrinsic::CancelPoint, [&](Builder& builder, CallInst& point) -> Value* {
        Value* flag = builder.CreateLoad(builder.getInt32Ty(), flagAddress(builder), /*isVolatile=*/true);
        Instruction* end = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(flag), &point, /*Unreachable=*/true,
                                                     MDBuilder(function.getContext()).createUnlikelyBranchWeights());
        builder.SetInsertPoint(end->getParent());
        end->eraseFromParent();
        leave(builder);
        return nullptr;
    });
}

}  // namespace ingot::ir
