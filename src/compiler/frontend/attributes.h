// MSL's attributes. The token rewriter turns `[[buffer(n)]]` into the annotation "msl.buffer", which is read back here.
#pragma once

#include "compiler/ir/builtin.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>

namespace clang {
class AnnotateAttr;
class Decl;
class Expr;
}  // namespace clang

namespace ingot::frontend {

enum class AttributeForm : std::uint8_t {
    Unknown,
    Flag,           ///< `[[kernel]]`
    Number,         ///< `[[buffer(n)]]`, where function constants may decide `n`.
    Constants,      ///< `[[host_name("a")]]`
    GraphicsEntry,  ///< `[[vertex]]`
    Ignored,        ///< `[[position]]`, which means nothing to a kernel.
};

AttributeForm formOfAttribute(llvm::StringRef name);

struct BuiltinInput {
    llvm::StringRef name;
    ir::Builtin builtin;
    bool hasAxes;
};

/// The built-in input that one of `declaration`'s attributes names.
const BuiltinInput* findBuiltinInput(const clang::Decl& declaration);

llvm::SmallVector<const clang::AnnotateAttr*, 1> findAttributes(const clang::Decl& declaration, llvm::StringRef name);
const clang::AnnotateAttr* findAttribute(const clang::Decl& declaration, llvm::StringRef name);

/// The operand of an attribute of the form `Number`, or null if there is no such attribute.
clang::Expr* findNumber(const clang::Decl& declaration, llvm::StringRef name);

}  // namespace ingot::frontend
