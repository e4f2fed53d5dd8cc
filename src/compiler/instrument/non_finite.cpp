#include "compiler/instrument/non_finite.h"

namespace ingot::instrument {
namespace {

using namespace llvm;

constexpr const char* marker = "ingot.non_finite";

/// Adds the floating-point numbers in `value` to `found`.
void collectNumbers(Builder& builder, Value* value, SmallVector<Value*>& found) {
    Type* type = value->getType();
    if (type->isFloatingPointTy()) found.push_back(value);
    if (!type->isAggregateType()) return;
    for (unsigned index = 0; index < (type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements());
         ++index) {
        collectNumbers(builder, builder.CreateExtractValue(value, index), found);
    }
}

Value* allFinite(Builder& builder, ArrayRef<Value*> numbers) {
    Value* finite = builder.getTrue();
    for (Value* number : numbers) {
        Value* magnitude = builder.CreateUnaryIntrinsic(Intrinsic::fabs, number);
        finite =
            builder.CreateAnd(finite, builder.CreateFCmpOLT(magnitude, ConstantFP::getInfinity(number->getType())));
    }
    return finite;
}

bool computes(const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) return isa<BinaryOperator, FPTruncInst, SIToFPInst, UIToFPInst>(instruction);
    // What comes through a pointer, or from nothing as `numeric_limits` does, was not made here.
    const Function* callee = call->getCalledFunction();
    return callee && !callee->getSubprogram() && all_of(seq(call->arg_size()), [&](unsigned index) {
               return call->isByValArgument(index) || !call->getArgOperand(index)->getType()->isPointerTy();
           });
}

}  // namespace

void markNonFiniteResults(Function& function) {
    if (!function.getSubprogram()) return;
    for (Instruction* instruction : ir::instructionsOf(function)) {
        if (!computes(*instruction)) continue;
        Builder builder(instruction);
        SmallVector<Value*> inputs;
        auto* call = dyn_cast<CallInst>(instruction);
        for (Use& operand : call ? call->args() : instruction->operands()) {
            Type* copied = call ? call->getParamByValType(operand.getOperandNo()) : nullptr;
            collectNumbers(builder, copied ? builder.CreateLoad(copied, operand) : operand.get(), inputs);
        }
        builder.SetInsertPoint(instruction->getParent(), std::next(instruction->getIterator()));
        SmallVector<Value*> results;
        collectNumbers(builder, instruction, results);
        if (results.empty() || (call && inputs.empty())) continue;
        Value* made = builder.CreateAnd(allFinite(builder, inputs), builder.CreateNot(allFinite(builder, results)));
        createMarker(builder, marker, made)->setDebugLoc(instruction->getDebugLoc());
    }
}

void reportNonFiniteResults(Function& function, Sites& sites) {
    for (CallInst* made : markersIn(function, marker)) {
        sites.signal(*made, SiteKind::NonFinite, made->getArgOperand(0));
        made->eraseFromParent();
    }
}

}  // namespace ingot::instrument
