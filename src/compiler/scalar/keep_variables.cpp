#include "compiler/scalar/keep_variables.h"

#include "compiler/ir/intrinsics.h"
#include "compiler/ir/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace ingot::scalar {
namespace {

using namespace llvm;
using ir::Builder;

/// Larger variables are arrays, which mostly stay in memory by themselves.
constexpr std::uint64_t mostBytesCopied = 64;
constexpr const char* copyMark = "ingot.debug_copy";

/// What may change `variable`. Nothing if its address is kept, since then anything might.
std::optional<SmallSetVector<Instruction*, 8>> findWriters(Value& variable) {
    SmallSetVector<Instruction*, 8> writers;
    SmallSetVector<Value*, 8> pointers;
    pointers.insert(&variable);
    for (std::size_t next = 0; next < pointers.size(); ++next) {
        for (const Use& use : pointers[next]->uses()) {
            auto* user = cast<Instruction>(use.getUser());
            const auto* copy = dyn_cast<MemTransferInst>(user);
            if (isa<PtrToIntInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 0)) return std::nullopt;
            if (isa<LoadInst>(user) || (copy && &copy->getRawSourceUse() == &use)) continue;
            if (user->mayWriteToMemory()) writers.insert(user);
            // A call may return a reference into it, as a vector's operator[] does.
            if (user->getType()->isPointerTy()) pointers.insert(user);
        }
    }
    return writers;
}

/// Memory whose address is stored is never put in registers.
AllocaInst* createLastingSlot(Function& function, Type* type) {
    Builder builder(&function.front().front());
    AllocaInst* slot = builder.CreateAlloca(type);
    slot->setMetadata(copyMark, MDNode::get(function.getContext(), {}));
    AllocaInst* keeper = builder.CreateAlloca(slot->getType());
    builder.SetInsertPoint(function.front().getFirstNonPHIOrDbgOrAlloca());
    builder.SetCurrentDebugLocation({});
    builder.CreateStore(slot, keeper, /*isVolatile=*/true);
    return slot;
}

void keepLocal(Function& function, DbgVariableRecord& declaration) {
    Value* variable = declaration.getAddress();
    Type* type = nullptr;
    if (auto* local = dyn_cast_or_null<AllocaInst>(variable)) type = local->getAllocatedType();
    if (auto* parameter = dyn_cast_or_null<Argument>(variable)) type = parameter->getParamByValType();
    const std::uint64_t bytes = type ? function.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
    const auto writers = bytes != 0 && bytes <= mostBytesCopied ? findWriters(*variable) : std::nullopt;
    if (!writers) return;

    AllocaInst* slot = createLastingSlot(function, type);
    declaration.replaceVariableLocationOp(variable, slot);
    auto update = [&](BasicBlock::iterator place, const DebugLoc& line) {
        Builder builder(&*place);
        builder.SetCurrentDebugLocation(line);
        if (type->isAggregateType()) {
            builder.CreateMemCpy(slot, slot->getAlign(), variable, Align(1), bytes);
        } else {
            builder.CreateStore(builder.CreateLoad(type, variable), slot, /*isVolatile=*/true);
        }
    };
    if (isa<Argument>(variable)) update(function.front().getFirstNonPHIOrDbgOrAlloca(), {});
    for (Instruction* writer : *writers) update(std::next(writer->getIterator()), writer->getDebugLoc());
}

/// It has no fixed address, so it becomes a local variable that is found through a pointer.
void keepThreadgroupVariable(Function& function, GlobalVariable& variable, const DIGlobalVariable& description) {
    DISubprogram* scope = function.getSubprogram();
    DIBuilder debug(*function.getParent(), /*AllowUnresolved=*/false, scope->getUnit());
    AllocaInst* slot = createLastingSlot(function, variable.getType());
    Builder builder(&*function.front().getFirstNonPHIOrDbgOrAlloca());
    builder.SetCurrentDebugLocation({});
    StoreInst* store = builder.CreateStore(&variable, slot, /*isVolatile=*/true);
    debug.insertDeclare(slot,
                        debug.createAutoVariable(scope, description.getName(), description.getFile(),
                                                 description.getLine(), description.getType()),
                        debug.createExpression(ArrayRef<std::uint64_t>{dwarf::DW_OP_deref}),
                        DILocation::get(function.getContext(), description.getLine(), 0, scope), store->getIterator());
}

/// Inlining leaves no instruction for `return result;`, and so no place for a breakpoint.
void keepReturns(Function& function) {
    AllocaInst* slot = Builder(&function.front().front()).CreateAlloca(Type::getInt8Ty(function.getContext()));
    for (ReturnInst* exit : ir::instructionsOf<ReturnInst>(function)) {
        Builder builder(exit);
        builder.CreateStore(builder.getInt8(0), slot, /*isVolatile=*/true);
    }
}

bool writesCopy(const Instruction& instruction) {
    if (!isa<StoreInst, MemIntrinsic>(instruction)) return false;
    const auto* slot =
        dyn_cast<AllocaInst>(getUnderlyingObject(instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0)));
    return slot && slot->hasMetadata(copyMark);
}

}  // namespace

void dropLoadsForCopiesAlone(Function& kernel) {
    ValueToValueMapTy twins;
    Function* trial = CloneFunction(&kernel, twins);
    for (Instruction* instruction : ir::instructionsOf(*trial)) {
        if (writesCopy(*instruction)) instruction->eraseFromParent();
    }
    ir::runPasses(*kernel.getParent(), "function(adce)");
    for (Instruction* read : ir::instructionsOf(kernel)) {
        if (!isa<LoadInst, MemTransferInst>(read) || twins.lookup(read)) continue;
        if (isa<AllocaInst>(getUnderlyingObject(read->getOperand(isa<LoadInst>(read) ? 0 : 1)))) continue;
        ir::replace(*read, read->use_empty() ? nullptr : Constant::getNullValue(read->getType()));
    }
    trial->eraseFromParent();
}

void keepVariables(Module& module) {
    for (Function& function : module) {
        if (!function.getSubprogram() || function.isDeclaration()) continue;
        if (!function.getReturnType()->isVoidTy()) keepReturns(function);
        for (Instruction* instruction : ir::instructionsOf(function)) {
            for (DbgVariableRecord* record : to_vector(map_range(filterDbgVars(instruction->getDbgRecordRange()),
                                                                 [](DbgVariableRecord& each) { return &each; }))) {
                if (record->isDbgDeclare()) keepLocal(function, *record);
            }
        }
        for (GlobalVariable& variable : module.globals()) {
            const auto* described = cast_or_null<DIGlobalVariableExpression>(variable.getMetadata(LLVMContext::MD_dbg));
            if (variable.getAddressSpace() == ir::ThreadgroupSpace && described && !variable.use_empty() &&
                described->getVariable()->getScope() == function.getSubprogram())
                keepThreadgroupVariable(function, variable, *described->getVariable());
        }
    }
    // Their descriptions as globals would hide the local ones.
    for (DICompileUnit* unit : module.debug_compile_units()) {
        SmallVector<Metadata*> kept;
        for (DIGlobalVariableExpression* each : unit->getGlobalVariables()) {
            if (!isa_and_nonnull<DILocalScope>(each->getVariable()->getScope())) kept.push_back(each);
        }
        unit->replaceGlobalVariables(MDTuple::get(module.getContext(), kept));
    }
}

}  // namespace ingot::scalar
