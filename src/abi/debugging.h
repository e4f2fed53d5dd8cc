#pragma once

#include "abi/kernel.h"
#include "support/environment.h"

namespace ingot::abi {

/// Whether code for `target` keeps its variables for a debugger. That also keeps loads which the optimiser would drop,
/// and which may fault, so it is only on request. The compiler's process inherits the request from the program.
inline bool keepsVariables(const Target& target) {
    static const bool requested = environmentNumber("INGOT_DEBUG").has_value();
    return requested && target.kind == Target::Kind::Reference;
}

}  // namespace ingot::abi
