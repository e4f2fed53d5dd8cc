#include "compiler/instrument/accesses.h"

#include "compiler/instrument/objects.h"
#include "compiler/instrument/unset_values.h"
#include "compiler/ir/simplify_accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

namespace ingot::instrument {
namespace {

using namespace llvm;

constexpr const char* scratchMark = "ingot.scratch";
constexpr const char* sharedMark = "ingot.shared";

class AccessRewriter {
public:
    AccessRewriter(Function& function, Sites& sites, Spaces spaces)
        : function_(function),
          layout_(function.getDataLayout()),
          sites_(sites),
          spaces_(spaces),
          builder_(function.getContext()) {}

    void rewrite(Instruction& access) {
        builder_.SetInsertPoint(&access);
        if (auto* block = dyn_cast<MemIntrinsic>(&access)) {
            rewriteBlock(*block);
        } else if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access)) {
            Use& address = access.getOperandUse(isa<StoreInst>(access) ? 1 : 0);
            if (!wanted(address)) return;
            access.isAtomic() ? rewriteAtomic(access, address) : rewritePlain(access, address);
        }
    }

private:
    [[nodiscard]] bool wanted(const Value* pointer) const {
        if (spaces_ == Spaces::AllButThread && pointer->getType()->getPointerAddressSpace() == ir::ThreadSpace)
            return false;
        const auto* granted = dyn_cast<IntToPtrInst>(pointer);
        const abi::Site* site = granted ? sites_.of(*granted->getOperand(0)) : nullptr;
        return !site && !isScratch(pointer) && !isUnsetSource(pointer);
    }

    Value* scratch(std::uint64_t bytes, bool forSharedStore) {
        AllocaInst*& area = scratch_[{bytes, forSharedStore}];
        if (!area) {
            area = Builder(&function_.front().front()).CreateAlloca(ArrayType::get(builder_.getInt8Ty(), bytes));
            area->setAlignment(commonAlignment(Align(16), bytes));
            area->setMetadata(scratchMark, MDNode::get(function_.getContext(), {}));
            if (forSharedStore) area->setMetadata(sharedMark, MDNode::get(function_.getContext(), {}));
        }
        return area;
    }

    /// Sends the event, and returns the scratch area that stands for the memory.
    Value* transfer(Instruction& access, Value* address, abi::Site site) {
        const bool storing = site.kind == SiteKind::Store;
        Value* area = scratch(site.bytes, storing && address->getType()->getPointerAddressSpace() != ir::ThreadSpace);
        builder_.SetInsertPoint(storing ? access.getNextNode() : &access);
        sites_.send(access, builder_, std::move(site), address, area);
        return area;
    }

    void rewritePlain(Instruction& access, Use& address) {
        Type* type = getLoadStoreType(&access);
        address.set(transfer(access, address,
                             {.kind = isa<LoadInst>(access) ? SiteKind::Load : SiteKind::Store,
                              .bytes = layout_.getTypeStoreSize(type),
                              .alignment = static_cast<std::uint32_t>(getLoadStoreAlignment(&access).value()),
                              .isCopy = type->isAggregateType() || !access.hasMetadata(LLVMContext::MD_tbaa)}));
        setLoadStoreAlignment(&access, Align(1));
    }

    void rewriteAtomic(Instruction& access, Use& address) {
        Type* type = isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access) : access.getOperand(1)->getType();
        const std::uint64_t bytes = layout_.getTypeStoreSize(type);
        const SiteKind kind = isa<LoadInst>(access)    ? SiteKind::AtomicLoad
                              : isa<StoreInst>(access) ? SiteKind::AtomicStore
                                                       : SiteKind::AtomicUpdate;
        Value* granted = sites_.send(
            access, builder_, {.kind = kind, .bytes = bytes, .alignment = static_cast<std::uint32_t>(bytes)}, address);
        address.set(builder_.CreateIntToPtr(granted, address->getType()));
    }

    void rewriteBlock(MemIntrinsic& block) {
        auto* copy = dyn_cast<MemTransferInst>(&block);
        const bool reads = copy && wanted(copy->getRawSource());
        const bool writes = wanted(block.getRawDest());
        if (!reads && !writes) return;
        const std::uint64_t bytes = cast<ConstantInt>(block.getLength())->getZExtValue();
        auto through = [&](SiteKind kind, Value* address, MaybeAlign alignment) {
            return transfer(block, address,
                            {.kind = kind,
                             .bytes = bytes,
                             .alignment = static_cast<std::uint32_t>(alignment.valueOrOne().value()),
                             .isCopy = true});
        };
        Value* source = copy ? copy->getRawSource() : nullptr;
        if (reads) source = through(SiteKind::Load, source, copy->getSourceAlign());
        Value* target =
            writes ? through(SiteKind::Store, block.getRawDest(), block.getDestAlign()) : block.getRawDest();
        const MaybeAlign alignment = commonAlignment(std::min(block.getDestAlign().valueOrOne(), Align(4)), bytes);
        builder_.SetInsertPoint(&block);
        if (!copy) {
            builder_.CreateMemSet(target, cast<MemSetInst>(block).getValue(), bytes, alignment);
        } else if (source != target) {
            builder_.CreateMemCpy(target, alignment, source, reads ? alignment : copy->getSourceAlign(), bytes);
        }
        block.eraseFromParent();
    }

    Function& function_;
    const DataLayout& layout_;
    Sites& sites_;
    Spaces spaces_;
    Builder builder_;
    std::map<std::pair<std::uint64_t, bool>, AllocaInst*> scratch_;
};

}  // namespace

bool isScratch(const Value* pointer) {
    const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
    return variable && variable->hasMetadata(scratchMark);
}

void observeAccesses(Function& function, Sites& sites, Spaces spaces) {
    for (MemIntrinsic* block : ir::instructionsOf<MemIntrinsic>(function)) {
        if (!isa<ConstantInt>(block->getLength())) ir::expandBlockAccess(*block);
    }
    AccessRewriter rewriter(function, sites, spaces);
    for (Instruction* instruction : ir::instructionsOf(function)) rewriter.rewrite(*instruction);
}

void reportConstantOverruns(Function& function, Sites& sites) {
    const DataLayout& layout = function.getDataLayout();
    auto check = [&](Instruction& access, Value* address, std::uint64_t bytes) {
        APInt offset(64, 0);
        auto* variable = dyn_cast<AllocaInst>(address->stripAndAccumulateConstantOffsets(layout, offset, true));
        const std::uint64_t size = variable ? variable->getAllocationSize(layout)->getFixedValue() : 0;
        if (!variable || (offset.ule(size) && bytes <= size - offset.getZExtValue())) return false;
        Builder builder(&access);
        sites.send(access, builder,
                   {.kind = SiteKind::PrivateOverrun, .bytes = size, .object = describeObject(*variable)},
                   builder.getInt(offset));
        ir::replace(access, access.use_empty() ? nullptr : Constant::getNullValue(access.getType()));
        return true;
    };
    for (Instruction* access : ir::instructionsOf(function)) {
        if (isa<LoadInst, StoreInst>(access)) {
            check(*access, getLoadStorePointerOperand(access), layout.getTypeStoreSize(getLoadStoreType(access)));
        } else if (auto* copy = dyn_cast<MemTransferInst>(access)) {
            const std::uint64_t bytes = cast<ConstantInt>(copy->getLength())->getZExtValue();
            if (!check(*copy, copy->getRawDest(), bytes)) check(*copy, copy->getRawSource(), bytes);
        }
    }
}

std::vector<AllocaInst*> variablesInMemory(Function& function) {
    std::vector<AllocaInst*> variables = ir::instructionsOf<AllocaInst>(function);
    std::erase_if(variables, isScratch);
    return variables;
}

std::vector<CallInst*> accessEvents(Function& function, const Sites& sites) {
    std::vector<CallInst*> events = ir::callsOf(function, ir::Intrinsic::Observe);
    std::erase_if(events, [&](CallInst* event) { return !abi::isAccess(sites.of(*event)->kind); });
    return events;
}

bool isStoreToSharedMemory(const Instruction& instruction) {
    const auto* area =
        isa<StoreInst>(instruction) ? dyn_cast<AllocaInst>(getUnderlyingObject(instruction.getOperand(1))) : nullptr;
    return area && area->hasMetadata(sharedMark);
}

}  // namespace ingot::instrument
