// The reference device's back end: one thread's code, barely optimised, calling the device at each collective
// operation. It shares `makeMasksExplicit` with the GPU, so that pass is tested wherever the tests run.
#pragma once

namespace llvm {
class Function;
}

namespace ingot::scalar {

/// Replaces a prepared kernel by an `abi::ReferenceEntry`.
void lower(llvm::Function& kernel);

}  // namespace ingot::scalar
