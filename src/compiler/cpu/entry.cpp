#include "compiler/cpu/entry.h"

#include "compiler/cpu/workspace.h"
#include "compiler/ir/bind_inputs.h"

#include <llvm/Transforms/Utils/Cloning.h>

namespace ingot::cpu {

using namespace llvm;

Function& createEntry(Function& item, const abi::Variant& variant, std::size_t argumentCount) {
    LLVMContext& context = item.getContext();
    Type* pointer = PointerType::getUnqual(context);
    Type* index = Type::getInt64Ty(context);
    Function& entry = ir::createWrapper(item, abi::entryName, {pointer, pointer, index, index});
    entry.addFnAttr("prefer-vector-width", "512");
    entry.addParamAttr(0, Attribute::NoAlias);
    entry.addParamAttr(0, Attribute::getWithAlignment(context, Align(alignof(abi::DispatchHeader))));
    entry.addDereferenceableParamAttr(0, sizeof(abi::DispatchHeader) + (argumentCount * sizeof(std::uint64_t)));
    entry.addParamAttr(1, Attribute::NoAlias);
    entry.addParamAttr(1, Attribute::getWithAlignment(context, Align(Workspace::alignment)));
    Value* end = entry.getArg(3);

    BasicBlock* start = &entry.front();
    BasicBlock* exit = start->splitBasicBlock(start->begin(), "exit");
    BasicBlock* row = BasicBlock::Create(context, "row", &entry, exit);
    BasicBlock* column = BasicBlock::Create(context, "column", &entry, exit);
    BasicBlock* rowEnd = BasicBlock::Create(context, "row.end", &entry, exit);
    start->getTerminator()->eraseFromParent();

    ir::Builder builder(start);
    Type* word = builder.getInt32Ty();
    const ir::Header header(entry.getArg(0), variant);
    ir::Triplet counts = variant.packedAxis ? header.threadsPerGrid(builder) : header.groupCount(builder);
    for (Value*& count : counts) count = builder.CreateZExt(count, index);
    ir::Triplet origin = header.origin(builder);
    if (variant.packedAxis) {
        Value*& count = counts[*variant.packedAxis];
        count = builder.CreateUDiv(builder.CreateAdd(count, builder.getInt64(abi::simdWidth - 1)),
                                   builder.getInt64(abi::simdWidth));
        origin.fill(builder.getInt32(0));
    }
    builder.CreateCondBr(builder.CreateICmpULT(entry.getArg(2), end), row, exit);

    builder.SetInsertPoint(row);
    PHINode* first = builder.CreatePHI(index, 2);
    Value* rowIndex = builder.CreateUDiv(first, counts[0]);
    Value* firstX = builder.CreateURem(first, counts[0]);
    Value* length = builder.CreateBinaryIntrinsic(Intrinsic::umin, builder.CreateSub(counts[0], firstX),
                                                  builder.CreateSub(end, first));
    auto place = [&](unsigned axis, Value* offset) {
        return builder.CreateAdd(origin[axis], builder.CreateTrunc(offset, word));
    };
    Value* fromX = place(0, firstX);
    Value* toX = place(0, builder.CreateAdd(firstX, length));
    Value* y = place(1, builder.CreateURem(rowIndex, counts[1]));
    Value* z = place(2, builder.CreateUDiv(rowIndex, counts[1]));
    builder.CreateBr(column);

    builder.SetInsertPoint(column);
    PHINode* x = builder.CreatePHI(word, 2);
    CallInst* call = builder.CreateCall(&item, {entry.getArg(0), entry.getArg(1), x, y, z});
    Value* nextX = builder.CreateAdd(x, builder.getInt32(1));
    builder.CreateCondBr(builder.CreateICmpNE(nextX, toX), column, rowEnd);
    x->addIncoming(fromX, row);
    x->addIncoming(nextX, column);

    builder.SetInsertPoint(rowEnd);
    Value* nextFirst = builder.CreateAdd(first, length);
    builder.CreateCondBr(builder.CreateICmpULT(nextFirst, end), row, exit);
    first->addIncoming(entry.getArg(2), start);
    first->addIncoming(nextFirst, rowEnd);

    InlineFunctionInfo inlined;
    InlineFunction(*call, inlined, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
    item.eraseFromParent();
    return entry;
}

}  // namespace ingot::cpu
