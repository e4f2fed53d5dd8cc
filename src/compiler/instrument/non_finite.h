// Finds the operations of the user's that make a NaN or an infinity out of finite numbers.
//
// A library function counts as one operation, since it computes cases that it then discards.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

void markNonFiniteResults(llvm::Function& function);
void reportNonFiniteResults(llvm::Function& function, Sites& sites);

}  // namespace ingot::instrument
