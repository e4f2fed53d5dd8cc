// Finds reads of private variables that were never written, without keeping those variables in memory.
//
// Each variable starts as a copy of one special global. Once variables are in registers, whatever still comes from
// that global was never set. Copying such a value is harmless, so only the source's reads of single numbers count.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

void markVariables(llvm::Function& function);

/// Variables that are still in memory get a `Forget` event instead.
void trackUnsetValues(llvm::Function& function, Sites& sites);

bool isUnsetSource(const llvm::Value* pointer);

}  // namespace ingot::instrument
