// What arrives on a Mac with the system headers that metal-cpp includes, and so is used without an include of its own.
#pragma once

#include <math.h>
#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#ifndef nil
inline constexpr std::nullptr_t nil = nullptr;
#endif
#ifndef YES
inline constexpr bool YES = true;
inline constexpr bool NO = false;
#endif

using CFTimeInterval = double;
using CFAbsoluteTime = double;

/// Seconds since the start of 2001.
inline CFAbsoluteTime CFAbsoluteTimeGetCurrent() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count() - 978307200;
}
