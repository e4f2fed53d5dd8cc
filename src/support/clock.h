#pragma once

#include <chrono>

namespace ingot {

/// The monotonic clock that every timestamp is taken from.
inline double hostSeconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace ingot
