// Turns MSL's tokens into C++17 that Clang parses.
//
// It runs after macro expansion, so it sees the qualifiers and attributes that macros build. Each new token takes the
// location of the one that it replaces, so diagnostics and line tables point at what the user wrote.
#pragma once

#include "compiler/frontend/address_spaces.h"
#include "compiler/frontend/repairs.h"
#include "compiler/frontend/tokens.h"

#include <string>
#include <vector>

namespace ingot::frontend {

struct Rewritten {
    std::vector<clang::Token> tokens;
    std::vector<std::string> graphicsFunctions;
    bool usesCoherentMemory = false;
};

/// Drops graphics functions, and makes each explicit instantiation of a kernel `extern` so that its body costs nothing
/// until it is wanted.
Rewritten rewriteTokens(clang::Preprocessor& preprocessor, Tokens& tokens, const Repairs& repairs,
                        ThreadMarks& threadMarks);

}  // namespace ingot::frontend
