#include "compiler/ir/flow_editor.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace ingot::ir {

using namespace llvm;

FlowEditor::FlowEditor(Function& function) : function_(function) {
    const DominatorTree dominators(function);
    const LoopInfo loops(dominators);
    SetVector<std::pair<BasicBlock*, AllocaInst*>> resets;
    auto storeAtEnd = [&](BasicBlock* block, Value* value, AllocaInst* slot) {
        Builder(block->getTerminator()).CreateStore(value, slot);
        for (Loop* loop = loops.getLoopFor(block); loop; loop = loop->getParentLoop()) {
            resets.insert({loop->getHeader(), slot});
        }
    };

    DenseMap<BasicBlock*, Instruction*> lastPhiLoad;
    std::vector<std::pair<PHINode*, Value*>> phiLoads;
    for (PHINode* phi : instructionsOf<PHINode>(function)) {
        AllocaInst* slot = createSlot(phi->getType());
        for (auto [block, value] : zip(phi->blocks(), phi->incoming_values())) storeAtEnd(block, value, slot);
        phiLoads.emplace_back(phi, slot);
    }
    for (auto [phi, slot] : phiLoads) {
        Instruction* load = Builder(phi).CreateLoad(phi->getType(), slot);
        lastPhiLoad[phi->getParent()] = load;
        replace(*phi, load);
    }

    for (Instruction* definition : instructionsOf(function)) {
        BasicBlock* home = definition->getParent();
        if (home->isEntryBlock() || !definition->isUsedOutsideOfBlock(home)) continue;
        AllocaInst* slot = createSlot(definition->getType());
        for (Use& use : make_early_inc_range(definition->uses())) {
            auto* user = cast<Instruction>(use.getUser());
            if (user->getParent() != home) use.set(Builder(user).CreateLoad(definition->getType(), slot));
        }
        storeAtEnd(home, definition, slot);
    }

    for (auto [header, slot] : resets) {
        Instruction* last = lastPhiLoad.lookup(header);
        Builder(last ? last->getNextNode() : &header->front())
            .CreateStore(UndefValue::get(slot->getAllocatedType()), slot);
    }
}

FlowEditor::~FlowEditor() {
    DominatorTree dominators(function_);
    PromoteMemToReg(slots_, dominators);
}

AllocaInst* FlowEditor::createSlot(Type* type) {
    return slots_.emplace_back(Builder(&function_.getEntryBlock().front()).CreateAlloca(type));
}

BasicBlock* FlowEditor::createBlock(const char* name, BasicBlock* target, BasicBlock* before) {
    BasicBlock* block = BasicBlock::Create(function_.getContext(), name, &function_, before);
    Builder(block).CreateBr(target);
    return block;
}

Hub FlowEditor::createHub(ArrayRef<BasicBlock*> targets, BasicBlock* before) {
    LLVMContext& context = function_.getContext();
    Hub hub{.block = BasicBlock::Create(context, "hub", &function_, before)};
    Builder builder(hub.block);
    for (BasicBlock* target : targets.drop_back()) {
        AllocaInst* flag = createSlot(builder.getInt1Ty());
        BasicBlock* rest = BasicBlock::Create(context, "hub.rest", &function_, before);
        hub.flags.emplace_back(target, flag);
        hub.branches.push_back(builder.CreateCondBr(builder.CreateLoad(builder.getInt1Ty(), flag), target, rest));
        builder.SetInsertPoint(rest);
    }
    builder.CreateBr(targets.back());
    return hub;
}

void FlowEditor::reroute(ArrayRef<Edge> edges, const Hub& hub, BasicBlock* via) {
    MapVector<BasicBlock*, BlockSet> targetsBySource;
    for (auto [from, to] : edges) {
        if (isa<SwitchInst>(from->getTerminator())) {
            BasicBlock* split = createBlock("case", to, from->getNextNode());
            from->getTerminator()->replaceSuccessorWith(to, split);
            from = split;
        }
        targetsBySource[from].insert(to);
    }
    for (auto& [from, targets] : targetsBySource) {
        auto* branch = cast<BranchInst>(from->getTerminator());
        Builder builder(branch);
        const bool both = targets.size() == 2;
        bool decided = false;  // Once a flag is certainly set, nobody reads the later ones.
        for (auto [target, flag] : hub.flags) {
            Value* taken = builder.getInt1(targets.contains(target));
            if (decided) {
                taken = UndefValue::get(builder.getInt1Ty());
            } else if (both && targets.contains(target)) {
                Value* condition = branch->getCondition();
                taken = branch->getSuccessor(0) == target ? condition : builder.CreateNot(condition);
            }
            decided |= !both && targets.contains(target);
            builder.CreateStore(taken, flag);
        }
        if (both) {
            builder.CreateBr(via);
            branch->eraseFromParent();
        } else {
            branch->replaceSuccessorWith(targets.front(), via);
        }
    }
}

Hub FlowEditor::funnel(BasicBlock* header, ArrayRef<Edge> edges, BasicBlock* before) {
    BlockSet targets;
    targets.insert(header);
    MDNode* hints = nullptr;
    for (auto [from, to] : edges) {
        targets.insert(to);
        if (MDNode* found = from->getTerminator()->getMetadata(LLVMContext::MD_loop); found && to == header) {
            hints = found;
            from->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
        }
    }
    Hub hub = createHub(targets.getArrayRef(), before);
    hub.block->setName("latch");
    hub.block->getTerminator()->setMetadata(LLVMContext::MD_loop, hints);
    reroute(edges, hub, hub.block);
    return hub;
}

}  // namespace ingot::ir
