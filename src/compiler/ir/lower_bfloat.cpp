#include "compiler/ir/lower_bfloat.h"

#include "compiler/ir/intrinsics.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ingot::ir {
namespace {

using namespace llvm;

bool isBfloat(const Value* value) {
    return value->getType()->isBFloatTy();
}

Value* bitsOf(Builder& builder, Value* value) {
    // Looking through the casts that this pass made leaves them all dead.
    if (auto* cast = dyn_cast<BitCastInst>(value); cast && cast->getSrcTy()->isIntegerTy()) return cast->getOperand(0);
    return builder.CreateBitCast(value, builder.getInt16Ty());
}

Value* widen(Builder& builder, Value* value) {
    if (!isBfloat(value)) return value;
    Value* bits = builder.CreateShl(builder.CreateZExt(bitsOf(builder, value), builder.getInt32Ty()), 16);
    return builder.CreateBitCast(bits, builder.getFloatTy());
}

Value* roundToBits(Builder& builder, Value* value) {
    Value* bits = builder.CreateBitCast(value, builder.getInt32Ty());
    Value* odd = builder.CreateAnd(builder.CreateLShr(bits, 16), 1);
    Value* rounded = builder.CreateAdd(builder.CreateAdd(bits, builder.getInt32(0x7fff)), odd);
    Value* quiet = builder.CreateOr(bits, 0x400000);
    Value* chosen = builder.CreateSelect(builder.CreateFCmpUNO(value, value), quiet, rounded);
    return builder.CreateTrunc(builder.CreateLShr(chosen, 16), builder.getInt16Ty());
}

/// Rounds to odd, so that rounding the result again is the same as rounding once.
Value* narrowToFloat(Builder& builder, Value* wide) {
    Value* nearest = builder.CreateFPTrunc(wide, builder.getFloatTy());
    Value* back = builder.CreateFPExt(nearest, wide->getType());
    auto magnitude = [&](Value* each) { return builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, each); };
    Value* roundedUp =
        builder.CreateZExt(builder.CreateFCmpOGT(magnitude(back), magnitude(wide)), builder.getInt32Ty());
    Value* inexact = builder.CreateZExt(builder.CreateFCmpONE(back, wide), builder.getInt32Ty());
    Value* truncated = builder.CreateSub(builder.CreateBitCast(nearest, builder.getInt32Ty()), roundedUp);
    return builder.CreateBitCast(builder.CreateOr(truncated, inexact), builder.getFloatTy());
}

/// The same operation on floats, or null for one that only moves bits.
Value* computeInFloat(Builder& builder, Instruction& instruction) {
    auto operand = [&](unsigned index) { return widen(builder, instruction.getOperand(index)); };
    Type* result = isBfloat(&instruction) ? builder.getFloatTy() : instruction.getType();
    if (auto* binary = dyn_cast<BinaryOperator>(&instruction))
        return builder.CreateBinOp(binary->getOpcode(), operand(0), operand(1));
    if (auto* compare = dyn_cast<FCmpInst>(&instruction))
        return builder.CreateFCmp(compare->getPredicate(), operand(0), operand(1));
    if (isa<UnaryOperator>(instruction)) return builder.CreateFNeg(operand(0));
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
        const auto arguments = to_vector(map_range(call->args(), [&](Value* each) { return widen(builder, each); }));
        return builder.CreateIntrinsic(result, call->getIntrinsicID(), arguments);
    }
    auto* cast = dyn_cast<CastInst>(&instruction);
    if (!cast || isa<BitCastInst>(cast)) return nullptr;
    if (!isBfloat(cast) || cast->getSrcTy()->isFloatTy())
        return builder.CreateCast(cast->getOpcode(), operand(0), result);
    return narrowToFloat(builder, builder.CreateCast(cast->getOpcode(), operand(0), builder.getDoubleTy()));
}

Value* moveBits(Builder& builder, Instruction& instruction) {
    if (auto* cast = dyn_cast<BitCastInst>(&instruction)) {
        return isBfloat(cast) ? builder.CreateBitCast(cast->getOperand(0), builder.getInt16Ty())
                              : builder.CreateBitCast(bitsOf(builder, cast->getOperand(0)), cast->getType());
    }
    if (auto* member = dyn_cast<ExtractValueInst>(&instruction)) {
        Value* inserted = FindInsertedValue(member->getAggregateOperand(), member->getIndices());
        return inserted ? bitsOf(builder, inserted) : nullptr;
    }
    if (auto* select = dyn_cast<SelectInst>(&instruction)) {
        return builder.CreateSelect(select->getCondition(), bitsOf(builder, select->getTrueValue()),
                                    bitsOf(builder, select->getFalseValue()));
    }
    if (auto* phi = dyn_cast<PHINode>(&instruction)) {
        PHINode* merged = builder.CreatePHI(builder.getInt16Ty(), phi->getNumIncomingValues());
        for (BasicBlock* from : phi->blocks()) {
            Builder there(from->getTerminator());
            const int known = merged->getBasicBlockIndex(from);
            merged->addIncoming(
                known < 0 ? bitsOf(there, phi->getIncomingValueForBlock(from)) : merged->getIncomingValue(known), from);
        }
        builder.SetInsertPoint(phi->getParent()->getFirstInsertionPt());
        return merged;
    }
    if (!isa<LoadInst, StoreInst, FreezeInst>(instruction)) return nullptr;
    Instruction* copy = instruction.clone();
    if (isBfloat(copy->getOperand(0))) copy->setOperand(0, bitsOf(builder, copy->getOperand(0)));
    if (isBfloat(copy)) copy->mutateType(builder.getInt16Ty());
    return builder.Insert(copy);
}

}  // namespace

void lowerBfloat(Module& module) {
    for (Function& function : module) {
        for (Instruction* instruction : instructionsOf(function)) {
            if (!isBfloat(instruction) && none_of(instruction->operand_values(), isBfloat)) continue;
            Builder builder(instruction);
            Value* result = computeInFloat(builder, *instruction);
            if (result && isBfloat(instruction)) result = roundToBits(builder, result);
            if (!result) result = moveBits(builder, *instruction);
            if (result) replace(*instruction, builder.CreateBitCast(result, instruction->getType()));
        }
    }
}

}  // namespace ingot::ir
