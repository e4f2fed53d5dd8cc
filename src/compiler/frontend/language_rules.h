// What C++ allows and MSL does not.
#pragma once

#include "compiler/frontend/address_spaces.h"

#include <cstdint>

namespace ingot::frontend {

/// Reports an error for each broken rule in one of the user's declarations. An instantiation is checked on its own.
void checkLanguageRules(clang::Decl& declaration, const ThreadMarks& threadMarks, std::uint32_t languageVersion);

}  // namespace ingot::frontend
