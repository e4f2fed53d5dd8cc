// Computes, in scalar code, each patterned value at the first lane of each run, and whether its shape holds.
#pragma once

#include "compiler/cpu/shapes.h"

namespace ingot::cpu {

class RunStarts {
public:
    explicit RunStarts(const Shapes& shapes) : shapes_(shapes) {}

    /// For an instruction that `isUseful`, whose operands have been added. `wide` is its vector; only loads need it.
    void add(ir::Builder& builder, llvm::Instruction& instruction, llvm::Value* wide);

    /// Once every instruction is added.
    void completePhis();

    /// What the shape predicts for `lane`, whether that lane is active or not.
    llvm::Value* at(ir::Builder& builder, llvm::Value* value, std::uint32_t lane) const;

    /// True if the prediction is right for every active lane.
    llvm::Value* holds(llvm::Value* value) const;

private:
    struct Starts {
        llvm::SmallVector<llvm::Value*> values;
        llvm::Value* holds;
    };

    llvm::Value* compute(ir::Builder& builder, llvm::Instruction& instruction, std::uint32_t lane) const;
    llvm::Value* test(ir::Builder& builder, llvm::Instruction& instruction, std::uint32_t lane,
                      llvm::Value* result) const;

    const Shapes& shapes_;
    llvm::DenseMap<llvm::Value*, Starts> starts_;
    std::vector<llvm::PHINode*> phis_;
};

}  // namespace ingot::cpu
