// Gives each argument and variable a tagged pointer, so that an access is checked against the object that it was
// derived from, and not whichever it happens to land in.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

abi::Object describeObject(const llvm::Value& variable);

/// Objects that only functions other than the kernel name stay untagged.
void declareObjects(llvm::Function& function, llvm::ArrayRef<llvm::AllocaInst*> variables, Sites& sites);

/// Removes the tag where the kernel could see it: in comparisons, as an integer, and in shared memory.
void untagExposedPointers(llvm::Function& function);

/// Pointers that come out of an argument buffer get the bounds of the buffer that they point into.
void tagLoadedPointers(llvm::Function& function, Sites& sites);

}  // namespace ingot::instrument
