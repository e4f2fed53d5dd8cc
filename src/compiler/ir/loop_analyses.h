// LLVM's loop analyses, outside a pass manager.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace ingot::ir {

struct LoopAnalyses {
    explicit LoopAnalyses(llvm::Function& function)
        : dominators(function),
          loops(dominators),
          libraries(function.getParent()->getTargetTriple()),
          library(libraries),
          assumptions(function),
          evolution(function, library, assumptions, dominators, loops) {}

    llvm::DominatorTree dominators;
    llvm::LoopInfo loops;
    llvm::TargetLibraryInfoImpl libraries;
    llvm::TargetLibraryInfo library;
    llvm::AssumptionCache assumptions;
    llvm::ScalarEvolution evolution;
};

}  // namespace ingot::ir
