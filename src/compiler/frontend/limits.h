// Limits on the work that a source can ask of Clang's semantic analysis. `Tokens` limits the preprocessor's.
#pragma once

namespace clang {
class Sema;
class VarDecl;
}  // namespace clang

namespace ingot::frontend {

/// Ends the parse once one outermost instantiation has led to too many others. Clang bounds only their depth.
void limitInstantiations(clang::Sema& sema);

/// Makes a huge variable invalid, so that Clang does not go on to evaluate each of its elements.
void checkVariableSize(clang::VarDecl& variable);

}  // namespace ingot::frontend
