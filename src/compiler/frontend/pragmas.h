// `#pragma METAL`.
#pragma once

namespace clang {
class Preprocessor;
}

namespace ingot::frontend {

/// Turns each `#pragma METAL fp` into Clang's own pragmas with the same effect.
void addMetalPragmas(clang::Preprocessor& preprocessor);

}  // namespace ingot::frontend
