#include "compiler/cpu/split_at_barriers.h"

#include "compiler/cpu/phases.h"
#include "compiler/ir/divergence.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace ingot::cpu {
namespace {

using namespace llvm;
using ir::Builder;

constexpr std::size_t longestRecomputation = 24;

/// Adds copies of the instructions that give `value`, operands first. False if any depends on the past.
bool planRecomputation(Instruction& value, SmallSetVector<Instruction*, 16>& steps, std::size_t depth = 0) {
    if (steps.contains(&value)) return true;
    const bool repeatable =
        value.hasMetadata(LLVMContext::MD_invariant_load) ||
        (!isa<PHINode, FreezeInst>(value) && !value.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&value));
    if (!repeatable || steps.size() + depth >= longestRecomputation) return false;
    for (Value* operand : value.operand_values()) {
        auto* earlier = dyn_cast<Instruction>(operand);
        if (earlier && !planRecomputation(*earlier, steps, depth + 1)) return false;
    }
    return steps.insert(&value);
}

/// How one value gets from the end of a phase to the start of the next. Within a phase it lives in `local`.
struct Carrier {
    AllocaInst* local = nullptr;
    BasicBlock* recipe = nullptr;     ///< Computes it again, and stores it to `local`.
    AllocaInst* current = nullptr;    ///< A common value, as it was when the phase began.
    AllocaInst* upcoming = nullptr;   ///< The same, as the SIMD-groups that have finished the phase left it.
    Workspace::Array perSimdgroup{};  ///< Where it is kept otherwise.
};

class Splitter {
public:
    Splitter(Function& function, const Agreement& agreement, Workspace& workspace)
        : function_(function),
          agreement_(agreement),
          workspace_(workspace),
          phases_(cutIntoPhases(function)),
          builder_(function.getContext()) {
        for (auto [index, phase] : enumerate(phases_)) phaseAt_[phase.first] = index;
    }

    void run(function_ref<Value*(Builder&)> createCount) {
        chooseCarriers();
        const auto originals = to_vector(map_range(drop_begin(function_), [](BasicBlock& block) { return &block; }));
        Type* word = builder_.getInt32Ty();
        simdgroup_ = createVariable(word);
        running_ = createVariable(word);
        nextPhase_ = createVariable(word);
        yielded_ = createVariable(builder_.getInt1Ty());

        function_.front().getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(&function_.front());
        count_ = createCount(builder_);
        builder_.CreateStore(
            builder_.CreateLShr(builder_.getInt32(~0U), builder_.CreateSub(builder_.getInt32(32), count_)), running_);
        BasicBlock* exit = createBlock("exit");
        Builder(exit).CreateRetVoid();
        agreement_.inStep ? runInStep(exit) : runScheduled(exit);

        DeleteDeadBlocks(originals);
        EliminateUnreachableBlocks(function_);
        ir::lowerCalls(function_, ir::Intrinsic::Simdgroup,
                       [&](Builder& here, CallInst&) { return here.CreateLoad(word, simdgroup_); });
        DominatorTree dominators(function_);
        PromoteMemToReg(variables_, dominators);
    }

private:
    AllocaInst* createVariable(Type* type) {
        return variables_.emplace_back(Builder(&function_.front().front()).CreateAlloca(type));
    }
    BasicBlock* createBlock(const char* name) { return BasicBlock::Create(function_.getContext(), name, &function_); }
    Value* read(AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }
    Value* ownBit() { return builder_.CreateShl(builder_.getInt32(1), read(simdgroup_)); }

    void chooseCarriers() {
        const DenseSet<Value*> common(agreement_.commonValues.begin(), agreement_.commonValues.end());
        for (const Phase& phase : phases_) {
            for (Instruction* value : phase.liveOnEntry) carriers_.try_emplace(value);
        }
        for (auto& [value, carrier] : carriers_) {
            if (SmallSetVector<Instruction*, 16> steps; planRecomputation(*value, steps)) {
                carrier.recipe = writeRecipe(steps.getArrayRef());
            } else if (agreement_.inStep && common.contains(value)) {
                carrier.current = createVariable(value->getType());
                carrier.upcoming = createVariable(value->getType());
            } else {
                carrier.perSimdgroup = workspace_.reserve(function_.getDataLayout().getTypeAllocSize(value->getType()));
            }
        }
        for (auto& [value, carrier] : carriers_) {
            carrier.local = variables_.emplace_back(DemoteRegToStack(*value));
            if (!carrier.recipe) continue;
            Instruction* result = &carrier.recipe->back();
            Builder recipe(carrier.recipe);
            recipe.CreateStore(result, carrier.local);
            recipe.CreateUnreachable();
        }
    }

    /// A copy that demoting the originals cannot disturb.
    BasicBlock* writeRecipe(ArrayRef<Instruction*> steps) {
        BasicBlock* recipe = createBlock("recompute");
        ValueToValueMapTy copies;
        for (Instruction* step : steps) {
            Instruction* copy = step->clone();
            copy->insertInto(recipe, recipe->end());
            copies[step] = copy;
            RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
        }
        return recipe;
    }

    void restore(const Carrier& carrier) {
        if (carrier.recipe) {
            ValueToValueMapTy copies;
            for (const Instruction& step : drop_end(*carrier.recipe)) {
                Instruction* copy = builder_.Insert(step.clone());
                copies[&step] = copy;
                RemapInstruction(copy, copies, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
            }
            return;
        }
        Value* source = carrier.current ? carrier.current : workspace_.address(builder_, carrier.perSimdgroup);
        builder_.CreateStore(builder_.CreateAlignedLoad(carrier.local->getAllocatedType(), source, Align(1)),
                             carrier.local);
    }

    /// Ends a SIMD-group's turn in `from`, before the phase `to`.
    BasicBlock* createPause(const Phase& from, std::uint32_t to, BasicBlock* next) {
        builder_.SetInsertPoint(createBlock("pause"));
        for (Instruction* value : phases_[to].liveOnEntry) {
            const Carrier& carrier = carriers_[value];
            if (carrier.recipe || !from.blocks.contains(value->getParent())) continue;
            Value* target = carrier.upcoming ? carrier.upcoming : workspace_.address(builder_, carrier.perSimdgroup);
            builder_.CreateAlignedStore(read(carrier.local), target, Align(1));
        }
        builder_.CreateStore(builder_.getInt32(to),
                             agreement_.inStep ? nextPhase_ : workspace_.address(builder_, places_));
        if (!phases_[to].followsBarrier) builder_.CreateStore(builder_.getTrue(), yielded_);
        return builder_.CreateBr(next)->getParent();
    }

    /// One SIMD-group's turn in a copy of `phase`, which then goes on to `next`.
    BasicBlock* createTurn(const Phase& phase, BasicBlock* next) {
        BasicBlock* turn = createBlock("turn");
        ValueToValueMapTy copies;
        SmallVector<BasicBlock*> blocks;
        for (BasicBlock* block : phase.blocks)
            copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", &function_));
        for (auto [original, copy] : zip(phase.blocks, blocks)) {
            for (PHINode& phi : copy->phis()) {
                phi.removeIncomingValueIf(
                    [&](unsigned index) { return !phase.blocks.contains(phi.getIncomingBlock(index)); }, false);
            }
        }
        remapInstructionsInBlocks(blocks, copies);
        for (auto [original, copy] : zip(phase.blocks, blocks)) {
            if (const auto cut = phaseAt_.find(original->getSingleSuccessor()); cut != phaseAt_.end()) {
                copy->getTerminator()->setSuccessor(0, createPause(phase, cut->second, next));
            } else if (isa<ReturnInst>(copy->getTerminator())) {
                copy->getTerminator()->eraseFromParent();
                builder_.SetInsertPoint(copy);
                builder_.CreateStore(builder_.CreateAnd(read(running_), builder_.CreateNot(ownBit())), running_);
                builder_.CreateBr(next);
            }
        }
        builder_.SetInsertPoint(turn);
        for (Instruction* value : phase.liveOnEntry) restore(carriers_[value]);
        builder_.CreateBr(blocks.front());
        return turn;
    }

    /// Continues at the builder's block, and leaves it after the loop. `createBody` gets the block that it must end in.
    void forEachSimdgroup(bool skipFinished, function_ref<BasicBlock*(BasicBlock*)> createBody) {
        builder_.CreateStore(builder_.getInt32(0), simdgroup_);
        BasicBlock* head = createBlock("simdgroup");
        BasicBlock* next = createBlock("simdgroup.next");
        builder_.CreateBr(head);
        BasicBlock* body = createBody(next);
        builder_.SetInsertPoint(head);
        builder_.CreateAssumption(builder_.CreateICmpULT(read(simdgroup_), builder_.getInt32(abi::simdWidth)));
        builder_.CreateCondBr(
            skipFinished ? builder_.CreateIsNotNull(builder_.CreateAnd(read(running_), ownBit())) : builder_.getTrue(),
            body, next);
        builder_.SetInsertPoint(next);
        Value* following = builder_.CreateNUWAdd(read(simdgroup_), builder_.getInt32(1));
        builder_.CreateStore(following, simdgroup_);
        BasicBlock* after = createBlock("simdgroup.end");
        builder_.CreateCondBr(builder_.CreateICmpULT(following, count_), head, after);
        builder_.SetInsertPoint(after);
    }

    void runInStep(BasicBlock* exit) {
        const auto entries = to_vector(map_range(phases_, [&](const Phase&) { return createBlock("phase"); }));
        builder_.CreateBr(entries.front());
        for (auto [index, phase] : enumerate(phases_)) {
            builder_.SetInsertPoint(entries[index]);
            builder_.CreateStore(builder_.getInt32(0), nextPhase_);
            forEachSimdgroup(agreement_.mayLeaveEarly && index != 0,
                             [&](BasicBlock* next) { return createTurn(phase, next); });
            for (const auto& [value, carrier] : carriers_) {
                if (carrier.current && phase.blocks.contains(value->getParent()))
                    builder_.CreateStore(read(carrier.upcoming), carrier.current);
            }
            SwitchInst* onward = builder_.CreateSwitch(read(nextPhase_), exit);
            for (BasicBlock* block : phase.blocks) {
                const auto cut = phaseAt_.find(block->getSingleSuccessor());
                if (cut != phaseAt_.end()) onward->addCase(builder_.getInt32(cut->second), entries[cut->second]);
            }
        }
    }

    /// Goes round until all have returned. Those at barriers move on only after a round in which none yielded.
    void runScheduled(BasicBlock* exit) {
        places_ = workspace_.reserve(sizeof(std::uint32_t));
        forEachSimdgroup(false, [&](BasicBlock* next) {
            builder_.SetInsertPoint(createBlock("launch"));
            builder_.CreateStore(builder_.getInt32(0), workspace_.address(builder_, places_));
            return builder_.CreateBr(next)->getParent();
        });
        builder_.CreateStore(builder_.getFalse(), yielded_);
        BasicBlock* round = createBlock("round");
        builder_.CreateBr(round);
        builder_.SetInsertPoint(round);
        Value* holdBarriers = read(yielded_);
        builder_.CreateStore(builder_.getFalse(), yielded_);
        forEachSimdgroup(true, [&](BasicBlock* next) {
            builder_.SetInsertPoint(createBlock("choose"));
            SwitchInst* choice = builder_.CreateSwitch(
                builder_.CreateLoad(builder_.getInt32Ty(), workspace_.address(builder_, places_)), next);
            for (auto [index, phase] : enumerate(phases_)) {
                BasicBlock* turn = createTurn(phase, next);
                builder_.SetInsertPoint(createBlock("gate"));
                builder_.CreateCondBr(phase.followsBarrier ? holdBarriers : builder_.getFalse(), next, turn);
                choice->addCase(builder_.getInt32(index), builder_.GetInsertBlock());
            }
            return choice->getParent();
        });
        builder_.CreateCondBr(builder_.CreateIsNotNull(read(running_)), round, exit);
    }

    Function& function_;
    const Agreement& agreement_;
    Workspace& workspace_;
    std::vector<Phase> phases_;
    DenseMap<BasicBlock*, std::uint32_t> phaseAt_;
    MapVector<Instruction*, Carrier> carriers_;
    Builder builder_;
    std::vector<AllocaInst*> variables_;
    Value* count_ = nullptr;
    AllocaInst* simdgroup_ = nullptr;
    AllocaInst* running_ = nullptr;  ///< A bit for each SIMD-group that has not returned.
    AllocaInst* nextPhase_ = nullptr;
    AllocaInst* yielded_ = nullptr;
    Workspace::Array places_{};
};

}  // namespace

Agreement findAgreement(Function& function) {
    const ir::Divergence divergence(function, ir::Scope::Threadgroup);
    Agreement agreement{.inStep = ir::callsOf(function, ir::Intrinsic::Yield).empty()};
    auto isBarrier = [](ir::Intrinsic intrinsic) { return intrinsic == ir::Intrinsic::Barrier; };
    for (const CallInst* barrier : ir::callsOf(function, ir::Intrinsic::Barrier)) {
        for (const ir::Region* region = divergence.regionOf(barrier->getParent()); region; region = region->parent) {
            agreement.mayLeaveEarly = true;
            if (region->loop || ir::reaches(region->after, isBarrier)) agreement.inStep = false;
        }
    }
    for (Instruction& instruction : instructions(function)) {
        if (divergence.isUniform(&instruction)) agreement.commonValues.emplace_back(&instruction);
    }
    return agreement;
}

void splitAtBarriers(Function& function, const Agreement& agreement, Workspace& workspace,
                     function_ref<Value*(Builder&)> createCount) {
    Splitter(function, agreement, workspace).run(createCount);
}

}  // namespace ingot::cpu
