#include "compiler/ir/simplify_accesses.h"

#include "compiler/ir/intrinsics.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

namespace ingot::ir {
namespace {

using namespace llvm;

constexpr std::uint64_t longestUnrolledCopy = 32;

/// Calls `visit` with the path to each number inside `type`, and its offset.
void forEachLeaf(const DataLayout& layout, Type* type, SmallVector<unsigned>& path, std::uint64_t offset,
                 function_ref<void(Type*, std::uint64_t)> visit) {
    if (!type->isAggregateType()) return visit(type, offset);
    auto* record = dyn_cast<StructType>(type);
    for (unsigned index = 0; index < (record ? record->getNumElements() : type->getArrayNumElements()); ++index) {
        Type* part = ExtractValueInst::getIndexedType(type, index);
        path.push_back(index);
        forEachLeaf(layout, part, path,
                    offset + (record ? layout.getStructLayout(record)->getElementOffset(index)
                                     : index * layout.getTypeAllocSize(part)),
                    visit);
        path.pop_back();
    }
}

void splitAggregate(Instruction& access) {
    Builder builder(&access);
    Type* type = getLoadStoreType(&access);
    Value* loaded = PoisonValue::get(type);
    SmallVector<unsigned> path;
    forEachLeaf(access.getDataLayout(), type, path, 0, [&](Type* leaf, std::uint64_t offset) {
        Value* address = builder.CreatePtrAdd(getLoadStorePointerOperand(&access), builder.getInt64(offset));
        const Align alignment = commonAlignment(getLoadStoreAlignment(&access), offset);
        if (isa<StoreInst>(access)) {
            builder.CreateAlignedStore(builder.CreateExtractValue(access.getOperand(0), path), address, alignment,
                                       access.isVolatile());
        } else {
            loaded = builder.CreateInsertValue(
                loaded, builder.CreateAlignedLoad(leaf, address, alignment, access.isVolatile()), path);
        }
    });
    replace(access, loaded);
}

}  // namespace

void expandBlockAccess(MemIntrinsic& call) {
    Builder builder(&call);
    auto* copy = dyn_cast<MemTransferInst>(&call);
    auto* length = dyn_cast<ConstantInt>(call.getLength());
    Align unit = std::min(Align(4), call.getDestAlign().valueOrOne());
    if (copy) unit = std::min(unit, copy->getSourceAlign().valueOrOne());
    unit = length ? commonAlignment(unit, length->getZExtValue()) : Align(1);
    IntegerType* type = builder.getIntNTy(unit.value() * 8);

    auto alignmentAt = [&](MaybeAlign start, Value* index) {
        auto* known = dyn_cast<ConstantInt>(index);
        return known ? commonAlignment(start.valueOrOne(), known->getZExtValue() * unit.value()) : unit;
    };
    auto read = [&](Value* index) -> Value* {
        if (copy)
            return builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy->getRawSource(), index),
                                             alignmentAt(copy->getSourceAlign(), index), call.isVolatile());
        Value* everyByte = ConstantInt::get(type, APInt::getSplat(type->getBitWidth(), APInt(8, 1)));
        return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(call).getValue(), type), everyByte);
    };
    auto write = [&](Value* index, Value* value) {
        builder.CreateAlignedStore(value, builder.CreateGEP(type, call.getRawDest(), index),
                                   alignmentAt(call.getDestAlign(), index), call.isVolatile());
    };

    Value* count = builder.CreateLShr(call.getLength(), Log2(unit));
    if (length && length->getZExtValue() / unit.value() <= longestUnrolledCopy) {
        // All the loads come first, so that neighbours can later be fetched together.
        SmallVector<Value*> values(length->getZExtValue() / unit.value());
        for (auto [index, value] : enumerate(values)) value = read(builder.getInt64(index));
        for (auto [index, value] : enumerate(values)) write(builder.getInt64(index), value);
    } else {
        Value* backwards = builder.getFalse();
        if (isa<MemMoveInst>(call)) {
            backwards = builder.CreateICmpUGT(builder.CreatePtrToInt(call.getRawDest(), builder.getInt64Ty()),
                                              builder.CreatePtrToInt(copy->getRawSource(), builder.getInt64Ty()));
        }
        Instruction* nonEmpty = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &call, false);
        auto [body, step] = SplitBlockAndInsertSimpleForLoop(count, nonEmpty->getIterator());
        builder.SetInsertPoint(body);
        Value* index = builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(step)), step);
        write(index, read(index));
    }
    call.eraseFromParent();
}

void simplifyAccesses(Function& function) {
    for (Instruction* instruction : instructionsOf(function)) {
        if (auto* block = dyn_cast<MemIntrinsic>(instruction)) {
            expandBlockAccess(*block);
        } else if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(instruction)->isAggregateType()) {
            splitAggregate(*instruction);
        } else if (auto* hint = dyn_cast<IntrinsicInst>(instruction);
                   hint && hint->isAssumeLikeIntrinsic() && hint->use_empty()) {
            hint->eraseFromParent();
        }
    }
}

}  // namespace ingot::ir
