// The common functions that have no fast and precise variants. clamp and saturate are in math/functions.h.
#pragma once

#include "math.h"

namespace metal {

// clang-format off
#define __INGOT_COMMON_FUNCTIONS(T) \
    inline T mix(T x, T y, T a) { return x + (y - x) * a; } \
    inline T sign(T x) { return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0); } \
    inline T step(T edge, T x) { return x < edge ? T(0) : T(1); } \
    inline T smoothstep(T low, T high, T x) { \
        T t = saturate((x - low) / (high - low)); \
        return t * t * (3 - 2 * t); \
    }
__INGOT_COMMON_FUNCTIONS(float)
__INGOT_COMMON_FUNCTIONS(half)

__INGOT_FORMS(T, mix, 3, Real)
__INGOT_FORMS(T, sign, 1, Real)
__INGOT_FORMS(T, step, 2, Real)
__INGOT_FORMS(T, smoothstep, 3, Real)
// clang-format on

}  // namespace metal
