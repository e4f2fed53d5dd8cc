// Makes the library's arithmetic follow `#pragma METAL fp`.
//
// A vector's operators are library functions, which Clang compiles with the unit's options wherever they are called.
// A function with a stricter pragma in force gets copies of them that are as strict.
#pragma once

namespace clang {
class CodeGenerator;
}

namespace llvm {
class Module;
}

namespace ingot::frontend {

/// `generator` made `module`.
void restrictLibraryMath(llvm::Module& module, clang::CodeGenerator& generator);

}  // namespace ingot::frontend
