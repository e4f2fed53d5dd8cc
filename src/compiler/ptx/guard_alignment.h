// Keeps vector accesses wide, yet working at addresses aligned only to their element.
//
// Real kernels load `float4` from any multiple of four bytes. Apple's GPUs allow it and NVIDIA's fault, so an access
// that relies on its type's promise tests the address first, and goes piece by piece if the promise is broken.
#pragma once

namespace llvm {
class Module;
}

namespace ingot::ptx {

/// After neighbouring accesses have been merged. Every alignment that the module states is then true.
void guardAlignment(llvm::Module& module);

}  // namespace ingot::ptx
