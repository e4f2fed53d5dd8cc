#include "compiler/ptx/guard_alignment.h"

#include "compiler/ir/intrinsics.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace ingot::ptx {
namespace {

using namespace llvm;

void guard(Instruction& access) {
    const DataLayout& layout = access.getDataLayout();
    Value* address = getLoadStorePointerOperand(&access);
    const Value* object = getUnderlyingObject(address);
    if (isa<AllocaInst>(object) || (isa<Argument>(object) && cast<Argument>(object)->hasByValAttr())) return;
    Type* type = getLoadStoreType(&access);
    Type* element = type->getScalarType();
    // An untagged integer may be several narrow components, copied as one.
    const bool wholeElements = !element->isIntegerTy() || access.hasMetadata(LLVMContext::MD_tbaa);
    const Align promised = std::min(getLoadStoreAlignment(&access), Align(PowerOf2Ceil(layout.getTypeStoreSize(type))));
    const Align certain = std::max(getKnownAlignment(address, layout),
                                   wholeElements ? std::min(promised, layout.getABITypeAlign(element)) : Align(1));
    setLoadStoreAlignment(&access, certain);
    if (certain >= promised) return;

    ir::Builder builder(&access);
    Value* aligned = builder.CreateIsNull(
        builder.CreateAnd(builder.CreatePtrToInt(address, builder.getInt32Ty()), promised.value() - 1));
    Instruction* wideEnd = nullptr;
    Instruction* narrowEnd = nullptr;
    SplitBlockAndInsertIfThenElse(aligned, &access, &wideEnd, &narrowEnd,
                                  MDBuilder(access.getContext()).createLikelyBranchWeights());
    Instruction* wide = ir::Builder(wideEnd).Insert(access.clone());
    Instruction* narrow = ir::Builder(narrowEnd).Insert(access.clone());
    setLoadStoreAlignment(wide, promised);
    PHINode* merged = nullptr;
    if (isa<LoadInst>(access)) {
        merged = ir::Builder(&access).CreatePHI(type, 2);
        merged->addIncoming(wide, wide->getParent());
        merged->addIncoming(narrow, narrow->getParent());
    }
    ir::replace(access, merged);
}

}  // namespace

void guardAlignment(Module& module) {
    for (Function& function : module) {
        for (Instruction* access : ir::instructionsOf(function)) {
            if (isa<LoadInst, StoreInst>(access) && !access->isAtomic()) guard(*access);
        }
    }
}

}  // namespace ingot::ptx
