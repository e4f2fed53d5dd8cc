// Hyperbolic functions and their inverses.
#pragma once

#include "exponential.h"

__INGOT_BEGIN_EXACT
namespace __ingot::math {

// e^a / 2 for a >= 0, which is still finite where e^a is not.
template <bool Fast>
float halfExp(float a) {
    if constexpr (Fast) {
        return quickExp2(__INGOT_FMA(a, 1.44269502f, -1.0f));
    } else {
        Pair t = times(limited(a, 0.0f, 110.0f), {1.44269502f, 1.92596303e-8f});
        float high = t.high - 1;
        return exp2Of({high, t.high - (high + 1) + t.low});
    }
}

template <bool Fast>
float cosh(float x) {
    float e = halfExp<Fast>(__INGOT_ABS(x));
    return e + 0.25f / e;
}

template <bool Fast>
float sinh(float x) {
    float a = __INGOT_ABS(x), z = x * x;
    float p = __INGOT_FMA(z, 0.000203766336f, 0.00833022315f);
    p = __INGOT_FMA(p, z, 0.166667178f);
    float small = __INGOT_FMA(p * z, a, a);
    float e = halfExp<Fast>(a);
    float large = e - 0.25f / e;
    return __INGOT_WITH_SIGN(a < 1 ? small : large, x);
}

inline float tanh(float x) {
    float a = __INGOT_ABS(x), z = x * x;
    float p = __INGOT_FMA(z, -0.00571535481f, 0.0206490103f);
    p = __INGOT_FMA(p, z, -0.0537429899f);
    p = __INGOT_FMA(p, z, 0.133314848f);
    p = __INGOT_FMA(p, z, -0.333332837f);
    float small = __INGOT_FMA(p * z, a, a);
    // The sum absorbs the exponential's error as that grows, so the quick one is enough.
    float large = 1 - 2 / (quickExp2(a * 2.88539004f) + 1);
    return __INGOT_WITH_SIGN(a < 0.625f ? small : large, x);
}

// log(1 + near), or log(2 a) once a is so large that squaring it, as `near` did, may overflow.
inline float logOfSum(float a, float near) {
    bool isLarge = a > 0x1p24f;
    return log1p(isLarge ? a : near) + (isLarge ? 0.693147182f : 0);
}

inline float asinh(float x) {
    float a = __INGOT_ABS(x);
    return __INGOT_WITH_SIGN(
        logOfSum(a, __INGOT_FMA(a, a / (1 + __builtin_elementwise_sqrt(__INGOT_FMA(a, a, 1.0f))), a)), x);
}

inline float acosh(float x) {
    float t = x - 1;
    float result = logOfSum(x, t + __builtin_elementwise_sqrt(__INGOT_FMA(t, t, t + t)));
    return x < 1 ? __INGOT_NAN : result;
}

inline float atanh(float x) {
    float a = __INGOT_ABS(x);
    float result = __INGOT_WITH_SIGN(0.5f * log1p((a + a) / (1 - a)), x);
    return a > 1 ? __INGOT_NAN : result;
}

}  // namespace __ingot::math
__INGOT_END_EXACT
