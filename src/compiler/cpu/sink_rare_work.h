// Moves vector work that only rare paths need onto those paths.
//
// A contiguous access uses scalars alone, but its fallback needs the whole vector of addresses. LLVM sinks a value
// only if a single block uses it, and one index often serves several accesses.
#pragma once

namespace llvm {
class Function;
}

namespace ingot::cpu {

void sinkRareWork(llvm::Function& function);

}  // namespace ingot::cpu
