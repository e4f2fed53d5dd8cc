// Clang's types as reflection describes them.
#pragma once

#include "abi/reflection.h"

namespace clang {
class ASTContext;
class QualType;
}  // namespace clang

namespace ingot::frontend {

/// An incomplete type is opaque, with no size.
abi::Type reflectType(const clang::ASTContext& ast, clang::QualType type);

}  // namespace ingot::frontend
