// Finds values that were shuffled from an inactive lane and then matter: they are stored, or steer a branch or address.
//
// A reduction by shuffles fetches many such values and drops them all, so the shuffle alone is no fault.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

void trackInactiveLanes(llvm::Function& function, Sites& sites);

}  // namespace ingot::instrument
