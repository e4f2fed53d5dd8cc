#include "compiler/ptx/merge_constant_space.h"

#include "compiler/ir/intrinsics.h"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace ingot::ptx {
namespace {

using namespace llvm;

class Retyper final : public ValueMapTypeRemapper {
public:
    Type* remapType(Type* type) override {
        if (type->isPointerTy() && type->getPointerAddressSpace() == ir::ConstantSpace) {
            return PointerType::get(type->getContext(), ir::DeviceSpace);
        }
        const auto parts = to_vector(map_range(type->subtypes(), [&](Type* part) { return remapType(part); }));
        if (equal(parts, type->subtypes())) return type;
        if (auto* record = dyn_cast<StructType>(type))
            return StructType::get(type->getContext(), parts, record->isPacked());
        if (isa<FunctionType>(type)) return FunctionType::get(parts.front(), ArrayRef(parts).drop_front(), false);
        if (auto* vector = dyn_cast<VectorType>(type)) return VectorType::get(parts.front(), vector);
        return ArrayType::get(parts.front(), type->getArrayNumElements());
    }
};

}  // namespace

void mergeConstantSpace(Module& module) {
    Retyper retyper;
    ValueToValueMapTy twins;
    std::vector<GlobalValue*> replaced;
    auto adopt = [&](GlobalValue& old, GlobalValue* twin) {
        // Unlike `takeName`, this lets an intrinsic know that it is one.
        const std::string name = old.getName().str();
        old.setName("");
        twin->setName(name);
        twins[&old] = twin;
        replaced.push_back(&old);
    };
    for (GlobalVariable* old : to_vector(make_pointer_range(module.globals()))) {
        if (old->getAddressSpace() != ir::ConstantSpace) continue;
        auto* twin =
            new GlobalVariable(module, retyper.remapType(old->getValueType()), old->isConstant(), old->getLinkage(),
                               nullptr, "", old, GlobalValue::NotThreadLocal, ir::DeviceSpace);
        twin->copyAttributesFrom(old);
        adopt(*old, twin);
    }
    for (Function* old : to_vector(make_pointer_range(module))) {
        auto* type = cast<FunctionType>(retyper.remapType(old->getFunctionType()));
        if (type == old->getFunctionType()) continue;
        Function* twin = Function::Create(type, old->getLinkage(), "", module);
        twin->copyAttributesFrom(old);
        twin->splice(twin->end(), old);
        for (auto [before, after] : zip(old->args(), twin->args())) twins[&before] = &after;
        adopt(*old, twin);
    }

    ValueMapper mapper(twins, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &retyper);
    for (Function& function : module) {
        for (Instruction& instruction : instructions(function)) mapper.remapInstruction(instruction);
    }
    for (GlobalValue* old : replaced) {
        auto* variable = dyn_cast<GlobalVariable>(old);
        if (variable) cast<GlobalVariable>(twins[old])->setInitializer(mapper.mapConstant(*variable->getInitializer()));
    }
    twins.clear();
    for (GlobalValue* old : replaced) {
        old->replaceAllUsesWith(PoisonValue::get(old->getType()));
        old->eraseFromParent();
    }
    // An intrinsic's name spells its address spaces.
    for (Function& function : make_early_inc_range(module)) {
        const std::optional<Function*> renamed = Intrinsic::remangleIntrinsicFunction(&function);
        if (!renamed) continue;
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
    }
}

}  // namespace ingot::ptx
