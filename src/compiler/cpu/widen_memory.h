// Widens plain loads and stores: whole vectors where the address's shape holds, and gathers and scatters where not.
#pragma once

#include "compiler/cpu/access_groups.h"
#include "compiler/cpu/lanes.h"

namespace ingot::cpu {

class MemoryWidener {
public:
    MemoryWidener(llvm::Function& function, Lanes& lanes) : lanes_(lanes), groups_(function, lanes.shapes) {}

    /// Null for a store.
    llvm::Value* widen(llvm::Instruction& access);

private:
    Lanes& lanes_;
    AccessGroups groups_;
    llvm::DenseMap<llvm::Instruction*, llvm::Value*> loadedEarly_;
};

}  // namespace ingot::cpu
