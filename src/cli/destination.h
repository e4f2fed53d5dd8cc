#pragma once

#include <string>

namespace ingot::cli {

/// Fails now, before the work that would fill it, if a file could not be written at `path`.
void checkDestination(const std::string& path);

}  // namespace ingot::cli
