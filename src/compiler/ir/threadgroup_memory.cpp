#include "compiler/ir/threadgroup_memory.h"

#include "compiler/ir/intrinsics.h"

#include <llvm/IR/ReplaceConstant.h>

namespace ingot::ir {
namespace {

using namespace llvm;

constexpr Align blockAlignment = Align::Constant<16>();

struct Layout {
    std::vector<std::pair<GlobalVariable*, std::uint64_t>> offsets;
    std::uint64_t bytes = 0;
};

Layout layOut(Module& module) {
    const DataLayout& data = module.getDataLayout();
    auto sizeOf = [&](const GlobalVariable* variable) { return data.getTypeAllocSize(variable->getValueType()); };
    // Kernels view scalar arrays as vectors, so each variable gets the best alignment that costs no padding.
    auto alignmentOf = [&](const GlobalVariable* variable) {
        return std::max(variable->getAlign().valueOrOne(), commonAlignment(blockAlignment, sizeOf(variable)));
    };
    std::vector<GlobalVariable*> variables;
    for (GlobalVariable& variable : module.globals()) {
        if (variable.getAddressSpace() == ThreadgroupSpace && variable.hasInitializer()) variables.push_back(&variable);
    }
    sort(variables, [&](GlobalVariable* a, GlobalVariable* b) {
        return std::pair(alignmentOf(a), a->getName()) > std::pair(alignmentOf(b), b->getName());
    });
    Layout layout;
    for (GlobalVariable* variable : variables) {
        layout.offsets.emplace_back(variable, alignTo(layout.bytes, alignmentOf(variable)));
        layout.bytes = layout.offsets.back().second + sizeOf(variable);
    }
    return layout;
}

}  // namespace

std::uint64_t staticThreadgroupBytes(Module& module) {
    return alignTo(layOut(module).bytes, blockAlignment);
}

void placeThreadgroupVariables(Function& function, Value* base) {
    auto* definition = dyn_cast<Instruction>(base);
    for (auto [variable, offset] : layOut(*function.getParent()).offsets) {
        BasicBlock& home = definition ? *definition->getParent() : function.getEntryBlock();
        const BasicBlock::iterator top = home.getFirstInsertionPt();
        convertUsersOfConstantsToInstructions(variable);
        Builder builder(definition ? definition->getNextNode() : &function.getEntryBlock().front());
        variable->replaceAllUsesWith(builder.CreatePtrAdd(base, builder.getInt64(offset)));
        variable->eraseFromParent();
        // A phi's constant operand is expanded at the top of the block that it comes from, which may be above `base`.
        if (definition) home.splice(builder.GetInsertPoint(), &home, home.getFirstInsertionPt(), top);
    }
}

}  // namespace ingot::ir
