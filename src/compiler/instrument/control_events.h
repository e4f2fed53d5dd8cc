// Reports barriers, fences and the iterations of loops.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

void observeControl(llvm::Function& function, Sites& sites);

}  // namespace ingot::instrument
