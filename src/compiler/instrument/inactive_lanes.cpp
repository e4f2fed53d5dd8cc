#include "compiler/instrument/inactive_lanes.h"

#include "compiler/instrument/accesses.h"
#include "compiler/instrument/shadow.h"

#include <llvm/IR/IntrinsicInst.h>

namespace ingot::instrument {
namespace {

using namespace llvm;

/// The site, plus one, of the shuffle that a value's garbage came from.
class Garbage final : public Shadow {
public:
    explicit Garbage(Sites& sites) : sites_(sites) {}

private:
    [[nodiscard]] Type* typeOf(Value& value) const override { return Type::getInt32Ty(value.getContext()); }

    [[nodiscard]] bool isOrigin(Instruction& instruction) const override {
        return ir::intrinsicOf(instruction) == ir::Intrinsic::Shuffle;
    }

    [[nodiscard]] bool propagates(Instruction& instruction) const override {
        return isOrigin(instruction) || (!instruction.mayReadOrWriteMemory() && !isa<AllocaInst>(instruction));
    }

    Value* compute(Builder& builder, Instruction& instruction) override {
        if (!isOrigin(instruction)) return firstOfOperands(builder, instruction, nullptr);
        Value* source = builder.CreateAnd(instruction.getOperand(1), abi::simdWidth - 1);
        Value* active = createIntrinsic(builder, ir::Intrinsic::Ballot, {builder.getTrue()});
        Value* passedOn = builder.getInt32(0);
        if (Value* shadow = of(instruction.getOperand(0)))
            passedOn = createIntrinsic(builder, ir::Intrinsic::Shuffle, {shadow, source});
        return builder.CreateSelect(builder.CreateTrunc(builder.CreateLShr(active, source), builder.getInt1Ty()),
                                    passedOn,
                                    builder.getInt32(sites_.add(instruction, {.kind = SiteKind::Shuffle}) + 1));
    }

    Sites& sites_;
};

}  // namespace

void trackInactiveLanes(Function& function, Sites& sites) {
    std::vector<std::pair<Instruction*, Value*>> uses;
    for (CallInst* access : accessEvents(function, sites)) uses.emplace_back(access, access->getArgOperand(1));
    for (Instruction* instruction : ir::instructionsOf(function)) {
        if (auto* branch = dyn_cast<BranchInst>(instruction); branch && branch->isConditional()) {
            uses.emplace_back(branch, branch->getCondition());
        } else if (auto* update = dyn_cast<AtomicRMWInst>(instruction)) {
            uses.emplace_back(update, update->getValOperand());
        } else if (isStoreToSharedMemory(*instruction)) {
            uses.emplace_back(instruction, instruction->getOperand(0));
        }
    }
    Garbage garbage(sites);
    garbage.trace(function, to_vector(make_second_range(uses)));
    for (auto [user, value] : uses) {
        if (Value* origin = garbage.of(value)) sites.signal(*user, SiteKind::InactiveValue, origin);
    }
}

}  // namespace ingot::instrument
