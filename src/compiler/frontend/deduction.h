// Where MSL deduces template arguments differently from the C++ that stands for it.
#pragma once

#include "compiler/frontend/address_spaces.h"

namespace clang {
class Sema;
}

namespace ingot::frontend {

/// A parameter written `thread T` never puts another address space inside `T`, and the length in `vec<T, N>` deduces
/// an `N` of any integer type.
void adaptDeduction(clang::Sema& sema, const ThreadMarks& marks);

}  // namespace ingot::frontend
