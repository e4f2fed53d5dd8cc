// Replaces Ingot's intrinsics by NVIDIA's, once masks are explicit.
#pragma once

#include "compiler/ir/bind_inputs.h"

namespace ingot::ptx {

void lowerIntrinsics(llvm::Function& entry, const ir::Header& header, bool hasBarrierObjects);

}  // namespace ingot::ptx
