// Clang bounds how deep templates instantiate, but not how many do.
#pragma once

namespace clang {
class Sema;
}

namespace ingot::frontend {

/// Ends the parse with an error once one outermost instantiation has led to too many others.
void limitInstantiations(clang::Sema& sema);

}  // namespace ingot::frontend
