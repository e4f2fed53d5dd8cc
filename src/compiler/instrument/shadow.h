// Carries a fact about each value beside the value itself, through the function's data flow.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

/// Shadows are integers in which zero means that all is well. Null stands for a zero that is known.
class Shadow {
public:
    Shadow(const Shadow&) = delete;
    Shadow& operator=(const Shadow&) = delete;
    virtual ~Shadow() = default;

    /// Computes the shadows of `roots` and of all that they depend on. Phis and selects pass on the one they choose.
    void trace(llvm::Function& function, llvm::ArrayRef<llvm::Value*> roots);
    [[nodiscard]] llvm::Value* of(llvm::Value* value) const { return shadows_.lookup(value); }

protected:
    Shadow() = default;

    [[nodiscard]] virtual llvm::Type* typeOf(llvm::Value& value) const = 0;
    /// Whether the shadow may be non-zero even if the operands' are all zero.
    [[nodiscard]] virtual bool isOrigin(llvm::Instruction& instruction) const = 0;
    /// Whether the operands' shadows count.
    [[nodiscard]] virtual bool propagates(llvm::Instruction& instruction) const = 0;
    /// The builder stands after `instruction`.
    virtual llvm::Value* compute(Builder& builder, llvm::Instruction& instruction) = 0;

    llvm::Value* orZero(llvm::Value* value) const;
    /// The first non-zero shadow among the operands, and otherwise `fallback`. Both may be null.
    llvm::Value* firstOfOperands(Builder& builder, llvm::Instruction& instruction, llvm::Value* fallback) const;

private:
    llvm::DenseMap<llvm::Value*, llvm::Value*> shadows_;
};

}  // namespace ingot::instrument
