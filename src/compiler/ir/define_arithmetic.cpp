#include "compiler/ir/define_arithmetic.h"

#include <llvm/IR/IntrinsicInst.h>

namespace ingot::ir {

using namespace llvm;

Value* createSafeDivisor(Builder& builder, Value* dividend, Value* divisor, bool isSigned) {
    Type* type = divisor->getType();
    Value* one = ConstantInt::get(type, 1);
    Value* traps = builder.CreateIsNull(divisor);
    if (isSigned) {
        Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
        traps =
            builder.CreateOr(traps, builder.CreateAnd(builder.CreateICmpEQ(dividend, lowest),
                                                      builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
    }
    return builder.CreateSelect(traps, one, divisor);
}

void defineArithmetic(Function& function) {
    for (Instruction* instruction : instructionsOf(function)) {
        Builder builder(instruction);
        Type* type = instruction->getType();
        if (isa<BinaryOperator>(instruction) && type->isIntOrIntVectorTy()) instruction->dropPoisonGeneratingFlags();
        // Kernels form pointers far outside their buffers, in threads that never use them.
        if (isa<GetElementPtrInst>(instruction)) instruction->dropPoisonGeneratingFlags();
        // A `bool` in a buffer may hold any byte, and an uninitialised variable may be passed around.
        instruction->setMetadata(LLVMContext::MD_range, nullptr);
        instruction->setMetadata(LLVMContext::MD_noundef, nullptr);

        // Clang folds a constant division by zero to poison, where Metal has a mere unspecified number.
        for (Use& operand : instruction->operands()) {
            if (isa<PoisonValue>(operand) && operand->getType()->isIntegerTy())
                operand.set(Constant::getNullValue(operand->getType()));
        }

        if (instruction->isShift()) {
            instruction->setOperand(1, builder.CreateAnd(instruction->getOperand(1), type->getScalarSizeInBits() - 1));
        } else if (instruction->isIntDivRem()) {
            instruction->setOperand(1, createSafeDivisor(builder, instruction->getOperand(0),
                                                         instruction->getOperand(1), isSignedDivision(*instruction)));
        } else if (isa<FPToSIInst, FPToUIInst>(instruction)) {
            const auto saturating =
                isa<FPToSIInst>(instruction) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
            replace(*instruction, builder.CreateIntrinsic(type, saturating, {instruction->getOperand(0)}));
        }
    }
}

}  // namespace ingot::ir
