#include "compiler/instrument/index_overflow.h"

#include "compiler/instrument/accesses.h"
#include "compiler/instrument/shadow.h"

#include <llvm/IR/IntrinsicInst.h>

namespace ingot::instrument {
namespace {

using namespace llvm;

constexpr const char* signedMark = "ingot.signed";
constexpr const char* unsignedMark = "ingot.unsigned";

/// The site, plus one, of the first operation that overflowed on the way to a value.
class Blame final : public Shadow {
public:
    explicit Blame(Sites& sites) : sites_(sites) {}

private:
    [[nodiscard]] Type* typeOf(Value& value) const override {
        return value.getType()->isIntOrPtrTy() ? Type::getInt32Ty(value.getContext()) : nullptr;
    }

    [[nodiscard]] bool isOrigin(Instruction& instruction) const override {
        return instruction.hasMetadata(signedMark) || instruction.hasMetadata(unsignedMark);
    }

    [[nodiscard]] bool propagates(Instruction& instruction) const override {
        return isa<OverflowingBinaryOperator, CastInst, GetElementPtrInst, MinMaxIntrinsic>(instruction) ||
               instruction.getOpcode() == Instruction::SDiv || instruction.getOpcode() == Instruction::UDiv;
    }

    Value* compute(Builder& builder, Instruction& instruction) override {
        Value* own = nullptr;
        if (isOrigin(instruction)) {
            const bool narrows = isa<TruncInst>(instruction);
            const std::uint32_t site =
                sites_.add(instruction, {.kind = narrows ? SiteKind::Narrowing : SiteKind::Arithmetic,
                                         .bytes = instruction.getType()->getIntegerBitWidth() / 8});
            own =
                builder.CreateSelect(overflows(builder, instruction), builder.getInt32(site + 1), builder.getInt32(0));
        }
        return firstOfOperands(builder, instruction, own);
    }

    /// An unsigned operand may be a negative offset in disguise, so an unsigned operation must overflow on both
    /// readings.
    static Value* overflows(Builder& builder, Instruction& instruction) {
        auto differs = [&](bool isSigned) {
            Value* exact = instruction.getOperand(0);
            if (auto* binary = dyn_cast<BinaryOperator>(&instruction)) {
                auto wide = [&](unsigned index) {
                    return builder.CreateIntCast(binary->getOperand(index), builder.getInt64Ty(), isSigned);
                };
                exact = builder.CreateBinOp(binary->getOpcode(), wide(0), wide(1));
            }
            return builder.CreateICmpNE(exact, builder.CreateIntCast(&instruction, exact->getType(), isSigned));
        };
        const bool isSigned = instruction.hasMetadata(signedMark) ||
                              (isa<TruncInst>(instruction) && any_of(instruction.users(), IsaPred<SExtInst>));
        return isSigned ? differs(true) : builder.CreateAnd(differs(true), differs(false));
    }

    Sites& sites_;
};

}  // namespace

void markSourceArithmetic(Function& function) {
    // The library has no lines. The entry has few, but narrows built-ins to the types that the user gave them.
    if (!function.getSubprogram()) return;
    for (Instruction& instruction : instructions(function)) {
        Type* type = instruction.getType();
        if (!isa<OverflowingBinaryOperator>(instruction) || !type->isIntegerTy() || type->isIntegerTy(1) ||
            type->getIntegerBitWidth() > 32)
            continue;
        instruction.setMetadata(instruction.hasNoSignedWrap() ? signedMark : unsignedMark,
                                MDNode::get(function.getContext(), {}));
    }
}

void trackIndexOverflow(Function& function, Sites& sites) {
    const std::vector<CallInst*> accesses = accessEvents(function, sites);
    Blame blame(sites);
    blame.trace(function, to_vector(map_range(accesses, [](CallInst* access) { return access->getArgOperand(1); })));
    for (CallInst* access : accesses) {
        if (Value* origin = blame.of(access->getArgOperand(1)))
            sites.signal(*access, SiteKind::OverflowedIndex, origin);
    }
}

}  // namespace ingot::instrument
