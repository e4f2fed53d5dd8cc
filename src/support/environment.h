#pragma once

#include <optional>
#include <string>

namespace ingot {

/// Empty when the variable is unset or empty.
std::optional<std::string> environmentText(const char* name);

/// Throws a usage error unless the variable is unset, empty or a number that is not negative. Zero counts as unset.
std::optional<double> environmentNumber(const char* name);

}  // namespace ingot
