#include "compiler/cpu/private_memory.h"

#include <llvm/ADT/SetVector.h>

namespace ingot::cpu {
namespace {

using namespace llvm;
using ir::Builder;

struct Accesses {
    SmallVector<Use*> addresses;
    std::uint64_t narrowest = ~0ULL;
    std::uint64_t widest = 1;
};

std::optional<Accesses> findAllAccesses(AllocaInst& variable) {
    Accesses found;
    SmallSetVector<Value*, 16> pointers;
    pointers.insert(&variable);
    for (std::size_t next = 0; next < pointers.size(); ++next) {
        for (Use& use : pointers[next]->uses()) {
            auto* user = cast<Instruction>(use.getUser());
            if (isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst>(user)) {
                if (!isa<ICmpInst>(user)) pointers.insert(user);
                continue;
            }
            if (!isa<LoadInst>(user) && !(isa<StoreInst>(user) && use.getOperandNo() == 1)) return std::nullopt;
            const std::uint64_t size = user->getDataLayout().getTypeStoreSize(getLoadStoreType(user));
            if (!isPowerOf2_64(size) || getLoadStoreAlignment(user) < size) return std::nullopt;
            found.addresses.push_back(&use);
            found.narrowest = std::min(found.narrowest, size);
            found.widest = std::max(found.widest, size);
        }
    }
    auto mixesVariables = [&](User* user) {
        return !isa<LoadInst, StoreInst>(user) && any_of(user->operand_values(), [&](Value* operand) {
            return operand->getType()->isPointerTy() && !pointers.contains(operand);
        });
    };
    if (any_of(pointers, [&](Value* pointer) { return any_of(pointer->users(), mixesVariables); })) return std::nullopt;
    return found;
}

Value* laneAddress(Builder& builder, const Workspace& workspace, Workspace::Array array, std::uint64_t laneBytes) {
    Value* lane = builder.CreateZExt(createIntrinsic(builder, ir::Intrinsic::Lane), builder.getInt64Ty());
    return builder.CreatePtrAdd(workspace.address(builder, array),
                                builder.CreateMul(lane, builder.getInt64(laneBytes)));
}

}  // namespace

void placePrivateMemory(Function& function, Workspace& workspace) {
    for (AllocaInst* variable : ir::instructionsOf<AllocaInst>(function)) {
        const std::uint64_t bytes =
            alignTo(*variable->getAllocationSize(function.getDataLayout()), variable->getAlign());
        const std::optional<Accesses> accesses = findAllAccesses(*variable);
        Builder builder(variable);
        if (!accesses) {
            ir::replace(*variable, laneAddress(builder, workspace, workspace.reserve(bytes * abi::simdWidth), bytes));
            continue;
        }
        const std::uint64_t word = accesses->widest;
        const Workspace::Array array = workspace.reserve(alignTo(bytes, word) * abi::simdWidth);
        for (Use* use : accesses->addresses) {
            builder.SetInsertPoint(cast<Instruction>(use->getUser()));
            Value* offset = builder.CreatePtrToInt(use->get(), builder.getInt64Ty());
            Value* inWord = accesses->narrowest == word ? builder.getInt64(0) : builder.CreateAnd(offset, word - 1);
            Value* spread = builder.CreateMul(builder.CreateSub(offset, inWord), builder.getInt64(abi::simdWidth));
            use->set(
                builder.CreatePtrAdd(laneAddress(builder, workspace, array, word), builder.CreateAdd(spread, inWord)));
        }
        // With the variable at address zero, its old pointers are offsets.
        ir::replace(*variable, Constant::getNullValue(variable->getType()));
    }
}

}  // namespace ingot::cpu
