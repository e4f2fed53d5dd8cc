// Gives loops that may never end by themselves a way to let something else happen.
#pragma once

#include "compiler/ir/intrinsics.h"

namespace ingot::ir {

/// Yields in each loop that may be waiting for another SIMD-group: one whose course depends on an atomic or volatile
/// read. A compare-and-swap retry loop does not count, since it finishes unaided.
void insertYields(llvm::Function& function);

/// Puts a cancel point in each loop that has no small constant bound.
void insertCancelPoints(llvm::Function& function);

/// Makes each cancel point test the flag at `flagAddress(builder)`, and call `leave(builder)` to end a block if set.
void lowerCancelPoints(llvm::Function& function, llvm::function_ref<llvm::Value*(Builder&)> flagAddress,
                       llvm::function_ref<void(Builder&)> leave);

}  // namespace ingot::ir
