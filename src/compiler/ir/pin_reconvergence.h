// Makes the control-flow graph alone say where lanes rejoin, and keeps it saying so through optimisation.
//
// Lanes rejoin where the source's statements end. Outside loops a graph shows that already. But in
// `if (c) { simd_sum(x); break; }` the call is not in the graph's loop, and lanes that reach it in different
// iterations would meet there. So every path from a collective operation to the end of its iteration is led through
// one anchored latch. Likewise a thread's work before an early return is anchored, so that it stays ahead of the
// barrier that the other threads go on to.
//
// Reads the source's loops from Clang's block names and order, so it must run before any other change to the graph.
#pragma once

namespace llvm {
class Module;
}

namespace ingot::ir {

void pinReconvergence(llvm::Module& module);

}  // namespace ingot::ir
