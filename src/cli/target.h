#pragma once

#include "abi/kernel.h"

#include <string>

namespace ingot::cli {

/// What code is generated for: a device of this machine, `sm_NN` for any NVIDIA GPU, or `cpu:NAME` for any processor
/// that LLVM knows.
abi::Target parseTarget(const std::string& text);

}  // namespace ingot::cli
