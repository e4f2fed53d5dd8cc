// Finds the loads, or stores, that together cover a stretch of memory, as those of a `float4`'s components do.
//
// Alone each has gaps between its lanes. Together they are one wide access and a few shuffles.
#pragma once

#include "compiler/cpu/shapes.h"

#include <deque>

namespace ingot::cpu {

struct AccessGroup {
    /// One entry for each element between a lane's address and the next lane's; null where nothing is accessed.
    llvm::SmallVector<llvm::Instruction*> slots;
    /// Where the whole group happens: the first load, or the last store.
    llvm::Instruction* leader;
};

class AccessGroups {
public:
    AccessGroups(llvm::Function& function, const Shapes& shapes);

    /// Null unless the access's stride is a small positive multiple of its size.
    [[nodiscard]] const AccessGroup* of(const llvm::Instruction& access) const { return membership_.lookup(&access); }

private:
    std::deque<AccessGroup> groups_;
    llvm::DenseMap<const llvm::Instruction*, const AccessGroup*> membership_;
};

/// The size of a type that vector loads and stores can move, or zero.
std::int64_t elementBytes(llvm::Type* type);

}  // namespace ingot::cpu
