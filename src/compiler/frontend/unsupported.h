// The parts of MSL that Ingot does not offer, by the names that give them away.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace ingot::frontend {

/// The error for a type, function, namespace, attribute or header that belongs to such a part.
std::optional<std::string> unsupportedFeature(llvm::StringRef name);

}  // namespace ingot::frontend
