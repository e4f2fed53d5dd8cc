#include "compiler/ir/contain_private_accesses.h"

#include "compiler/ir/intrinsics.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>

namespace ingot::ir {

using namespace llvm;

void containPrivateAccesses(Function& function) {
    const DataLayout& layout = function.getDataLayout();
    MapVector<AllocaInst*, SmallVector<Instruction*>> indexed;
    for (Instruction& access : instructions(function)) {
        Value* address = getLoadStorePointerOperand(&access);
        bool varies = false;
        while (auto* step = dyn_cast_or_null<GetElementPtrInst>(address)) {
            varies |= !step->hasAllConstantIndices();
            address = step->getPointerOperand();
        }
        if (auto* variable = dyn_cast_or_null<AllocaInst>(address); variable && varies)
            indexed[variable].push_back(&access);
    }

    for (auto& [variable, accesses] : indexed) {
        Align alignment = variable->getAlign();
        std::uint64_t widest = 0;
        for (Instruction* access : accesses) {
            alignment = std::max(alignment, getLoadStoreAlignment(access));
            widest = std::max<std::uint64_t>(widest, layout.getTypeStoreSize(getLoadStoreType(access)));
        }
        const std::uint64_t spare = alignTo(*variable->getAllocationSize(layout), alignment);
        variable->setAllocatedType(ArrayType::get(Type::getInt8Ty(function.getContext()), spare + widest));
        for (Instruction* access : accesses) {
            Builder builder(access);
            Use& address = access->getOperandUse(isa<StoreInst>(access) ? 1 : 0);
            Value* offset = builder.getInt64(0);
            for (Value* step = address; step != variable; step = cast<GetElementPtrInst>(step)->getPointerOperand()) {
                offset = builder.CreateAdd(emitGEPOffset(&builder, layout, cast<User>(step), /*NoAssumptions=*/true),
                                           offset);
            }
            address.set(builder.CreatePtrAdd(
                variable, builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, offset, builder.getInt64(spare))));
        }
    }
}

}  // namespace ingot::ir
