// Configures Clang to read MSL as C++17.
#pragma once

#include "abi/library.h"

#include <string>

namespace clang {
class CompilerInstance;
}

namespace ingot::frontend {

/// Sets the language, the target and code generation. `clang` must have its diagnostics.
void configureClang(clang::CompilerInstance& clang, const abi::CompileOptions& options,
                    const std::string& debugDirectory);

/// The lines between the library and the user's source. Coming second, the user's macros cannot break the library.
std::string optionsPrelude(const abi::CompileOptions& options);

}  // namespace ingot::frontend
