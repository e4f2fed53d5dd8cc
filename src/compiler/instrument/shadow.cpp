#include "compiler/instrument/shadow.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>

namespace ingot::instrument {

using namespace llvm;

void Shadow::trace(Function& function, ArrayRef<Value*> roots) {
    auto passesOn = [&](Instruction& each) { return isa<PHINode, SelectInst>(each) || propagates(each); };
    SetVector<Value*> needed(roots.begin(), roots.end());
    SetVector<Value*> tainted;
    for (std::size_t next = 0; next < needed.size(); ++next) {
        auto* instruction = dyn_cast<Instruction>(needed[next]);
        if (!instruction || !typeOf(*instruction)) continue;
        if (isOrigin(*instruction)) tainted.insert(instruction);
        if (passesOn(*instruction)) needed.insert_range(instruction->operand_values());
    }
    for (std::size_t next = 0; next < tainted.size(); ++next) {
        for (User* user : tainted[next]->users()) {
            if (needed.contains(user) && typeOf(*user) && passesOn(*cast<Instruction>(user))) tainted.insert(user);
        }
    }

    std::vector<PHINode*> phis;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
        for (Instruction* instruction : to_vector(make_pointer_range(*block))) {
            if (!tainted.contains(instruction)) continue;
            Builder builder(instruction->getNextNode());
            Value* shadow = nullptr;
            if (auto* phi = dyn_cast<PHINode>(instruction)) {
                shadow = builder.CreatePHI(typeOf(*phis.emplace_back(phi)), 2);
            } else if (auto* select = dyn_cast<SelectInst>(instruction)) {
                shadow = builder.CreateSelect(select->getCondition(), orZero(select->getTrueValue()),
                                              orZero(select->getFalseValue()));
            } else {
                shadow = compute(builder, *instruction);
            }
            shadows_[instruction] = shadow;
        }
    }
    for (PHINode* phi : phis) {
        for (auto [from, incoming] : zip(phi->blocks(), phi->incoming_values()))
            cast<PHINode>(of(phi))->addIncoming(orZero(incoming), from);
    }
}

Value* Shadow::orZero(Value* value) const {
    return of(value) ? of(value) : Constant::getNullValue(typeOf(*value));
}

Value* Shadow::firstOfOperands(Builder& builder, Instruction& instruction, Value* fallback) const {
    for (Value* operand : reverse(to_vector(instruction.operand_values()))) {
        Value* shadow = of(operand);
        if (shadow)
            fallback = fallback ? builder.CreateSelect(builder.CreateIsNotNull(shadow), shadow, fallback) : shadow;
    }
    return fallback;
}

}  // namespace ingot::instrument
