// What C++ allows and MSL does not.
#pragma once

#include "compiler/frontend/address_spaces.h"

#include <cstdint>

namespace ingot::frontend {

class Repairs;

struct RuleContext {
    const ThreadMarks& threadMarks;
    Repairs& repairs;  ///< Learns where a pointer or a member function is generic.
    std::uint32_t languageVersion;
};

/// Reports an error for each broken rule in one of the user's declarations. An instantiation is checked on its own.
void checkLanguageRules(clang::Decl& declaration, const RuleContext& context);

}  // namespace ingot::frontend
