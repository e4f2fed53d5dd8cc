#pragma once

#include <string>
#include <vector>

namespace ingot::cli {

/// Runs a user's program with one more environment variable, and waits for it. Returns how it failed, such as `exited
/// with status 3`, or nothing if it did not.
std::string runProgram(std::vector<std::string> words, const char* variable, const std::string& value,
                       bool outputToErrors);

}  // namespace ingot::cli
