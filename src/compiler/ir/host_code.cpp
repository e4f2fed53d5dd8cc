#include "compiler/ir/host_code.h"

#include "compiler/ir/intrinsics.h"

#include <llvm/IR/IntrinsicInst.h>

namespace ingot::ir {

using namespace llvm;

void adaptToHost(Module& module) {
    for (Function& function : module) {
        if (function.isDeclaration()) continue;
        function.addFnAttr("probe-stack", "inline-asm");
        for (Instruction& instruction : instructions(function)) {
            if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic())
                setLoadStoreAlignment(&instruction, Align(1));
            if (auto* fill = dyn_cast<MemIntrinsic>(&instruction)) fill->setDestAlignment(Align(1));
            if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) copy->setSourceAlignment(Align(1));
        }
    }
}

}  // namespace ingot::ir
