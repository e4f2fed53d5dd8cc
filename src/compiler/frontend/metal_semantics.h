// Changes to the AST where Clang would otherwise give C++'s meaning before any back end could give Metal's.
#pragma once

namespace clang {
class Decl;
}

namespace ingot::frontend {

/// Masks shift counts and replaces zero divisors, which Clang would fold to poison. Makes the initializer of a
/// `threadgroup` variable run as code, behind a guard that `tidyKernelModule` removes.
void applyMetalSemantics(clang::Decl& declaration);

}  // namespace ingot::frontend
