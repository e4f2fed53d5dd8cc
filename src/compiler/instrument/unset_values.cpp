#include "compiler/instrument/unset_values.h"

#include "compiler/instrument/shadow.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ingot::instrument {
namespace {

using namespace llvm;

constexpr const char* unsetName = "ingot.unset";
constexpr const char* readMarker = "ingot.read";

/// One bit for each bit of the value. SROA packs neighbouring members into one integer, and takes them out again.
class UnsetBits final : public Shadow {
    [[nodiscard]] Type* typeOf(Value& value) const override {
        Type* type = value.getType();
        if (type->isPointerTy()) return Type::getInt64Ty(value.getContext());
        return type->isIntegerTy() || type->isFloatingPointTy()
                   ? IntegerType::get(value.getContext(), type->getScalarSizeInBits())
                   : nullptr;
    }

    [[nodiscard]] bool isOrigin(Instruction& instruction) const override {
        return isa<LoadInst>(instruction) && isUnsetSource(instruction.getOperand(0));
    }

    [[nodiscard]] bool propagates(Instruction& instruction) const override {
        if (instruction.isShift() || instruction.getOpcode() == Instruction::And)
            return isa<Constant>(instruction.getOperand(1));
        return isa<BitCastInst, TruncInst, ZExtInst, PtrToIntInst, IntToPtrInst>(instruction) ||
               instruction.getOpcode() == Instruction::Or;
    }

    Value* compute(Builder& builder, Instruction& instruction) override {
        if (isa<LoadInst>(instruction)) return Constant::getAllOnesValue(typeOf(instruction));
        Value* first = orZero(instruction.getOperand(0));
        if (isa<CastInst>(instruction)) return builder.CreateZExtOrTrunc(first, typeOf(instruction));
        if (instruction.getOpcode() == Instruction::Or)
            return builder.CreateOr(first, orZero(instruction.getOperand(1)));
        return builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), first, instruction.getOperand(1));
    }
};

bool holdsParameter(const AllocaInst& variable) {
    return any_of(variable.users(),
                  [](const User* user) { return isa<StoreInst>(user) && isa<Argument>(user->getOperand(0)); });
}

/// The type of a vector's components, if `pointer` is plainly to a vector.
Type* componentAt(const Value* pointer) {
    Type* type = nullptr;
    if (const auto* variable = dyn_cast<AllocaInst>(pointer)) type = variable->getAllocatedType();
    if (const auto* element = dyn_cast<GetElementPtrInst>(pointer)) type = element->getResultElementType();
    const auto* vector = dyn_cast_or_null<StructType>(type);
    if (!vector || !vector->hasName() || !vector->getName().starts_with("struct.__ingot::vec")) return nullptr;
    while (type->isAggregateType()) type = type->getContainedType(0);
    return type;
}

/// A struct may be copied with no value, but a vector is a number. Its first component stands for it.
void probeVectorCopies(Function& function) {
    for (MemCpyInst* copy : ir::instructionsOf<MemCpyInst>(function)) {
        Type* component = componentAt(copy->getRawSource());
        if (component && copy->getSourceAddressSpace() == ir::ThreadSpace)
            Builder(copy).CreateAlignedLoad(component, copy->getRawSource(), Align(1));
    }
}

}  // namespace

bool isUnsetSource(const Value* pointer) {
    return getUnderlyingObject(pointer)->getName() == unsetName;
}

void markVariables(Function& function) {
    if (function.getSubprogram()) probeVectorCopies(function);
    for (LoadInst* load : ir::instructionsOf<LoadInst>(function)) {
        const auto* variable = dyn_cast<AllocaInst>(load->getPointerOperand());
        if (load->getPointerAddressSpace() != ir::ThreadSpace || load->getType()->isAggregateType() ||
            (variable && holdsParameter(*variable)))
            continue;
        Builder builder(load->getNextNode());
        CallInst* read = createMarker(builder, readMarker, load);
        read->setDebugLoc(load->getDebugLoc());
        const Value* whole = getUnderlyingObject(load->getPointerOperand());
        if (isa<AllocaInst>(whole) && function.getSubprogram()) {
            LLVMContext& context = function.getContext();
            read->setMetadata(readMarker, MDNode::get(context, MDString::get(context, whole->getName())));
        }
    }
    Builder builder(&*function.front().getFirstNonPHIOrDbgOrAlloca());
    builder.SetCurrentDebugLocation({});
    Value* unset = function.getParent()->getOrInsertGlobal(unsetName, ArrayType::get(builder.getInt8Ty(), 0));
    for (AllocaInst* variable : ir::instructionsOf<AllocaInst>(function)) {
        Type* type = variable->getAllocatedType();
        if (holdsParameter(*variable)) continue;
        if (type->isAggregateType()) {
            builder.CreateMemCpy(variable, variable->getAlign(), unset, Align(1),
                                 *variable->getAllocationSize(function.getDataLayout()));
        } else {
            builder.CreateStore(builder.CreateLoad(type, unset), variable);
        }
    }
}

void trackUnsetValues(Function& function, Sites& sites) {
    const std::vector<CallInst*> reads = markersIn(function, readMarker);
    UnsetBits unset;
    unset.trace(function, to_vector(map_range(reads, [](CallInst* read) { return read->getArgOperand(0); })));
    for (CallInst* read : reads) {
        if (Value* bits = unset.of(read->getArgOperand(0))) {
            const MDNode* named = read->getMetadata(readMarker);
            const StringRef name = named ? cast<MDString>(named->getOperand(0))->getString() : "";
            sites.signal(*read, SiteKind::UnsetValue, Builder(read).CreateIsNotNull(bits), {.name = name.str()});
        }
        read->eraseFromParent();
    }

    auto forget = [&](Instruction& initializer, Value* variable, std::uint64_t bytes) {
        Builder builder(&initializer);
        sites.send(initializer, builder, {.kind = SiteKind::Forget, .bytes = bytes}, variable);
        initializer.eraseFromParent();
    };
    for (Instruction* instruction : ir::instructionsOf(function)) {
        if (auto* copy = dyn_cast<MemCpyInst>(instruction); copy && isUnsetSource(copy->getRawSource())) {
            forget(*copy, copy->getRawDest(), cast<ConstantInt>(copy->getLength())->getZExtValue());
        } else if (auto* store = dyn_cast<StoreInst>(instruction)) {
            auto* load = dyn_cast<LoadInst>(store->getValueOperand());
            if (!load || !isUnsetSource(load->getPointerOperand()) || load->getNextNode() != store ||
                !isa<AllocaInst>(store->getPointerOperand()))
                continue;
            forget(*store, store->getPointerOperand(), function.getDataLayout().getTypeStoreSize(load->getType()));
        }
    }
    for (LoadInst* load : ir::instructionsOf<LoadInst>(function)) {
        if (isUnsetSource(load->getPointerOperand())) ir::replace(*load, Constant::getNullValue(load->getType()));
    }
}

}  // namespace ingot::instrument
