// Exponentials, logarithms and powers. The polynomials are minimax fits, with coefficients rounded one at a time.
#pragma once

#include "exact.h"

__INGOT_BEGIN_EXACT
namespace __ingot::math {

// The unevaluated sum high + low, which carries about twice a float's precision.
struct Pair {
    float high;
    float low;
};

// 2^t, for the least work that keeps within 3 ulp. Results below 2^-126 are zero.
inline float quickExp2(float t) {
    if (__ingot_has_approximations()) return __ingot_approximate_exp2(t);
    t = limited(t, -127.0f, 128.0f);
    float n = __builtin_elementwise_floor(t);
    float f = t - n;
    float p = __INGOT_FMA(f, 0.001885465f, 0.00897295307f);
    p = __INGOT_FMA(p, f, 0.055836305f);
    p = __INGOT_FMA(p, f, 0.240152672f);
    p = __INGOT_FMA(p, f, 0.693152487f);
    p = __INGOT_FMA(p, f, 1.0f);
    // As exponent fields, the two ends of n's range are zero and infinity.
    return p * fromBits(bitsOf(n + (__INGOT_ROUNDER + 127)) << 23);
}

// 2^(t.high + t.low), for a high part within 200 of zero.
inline float exp2Of(Pair t) {
    float rounded = t.high + __INGOT_ROUNDER;
    float f = t.high - (rounded - __INGOT_ROUNDER) + t.low;
    float p = __INGOT_FMA(f, 0.000153264613f, 0.00133908063f);
    p = __INGOT_FMA(p, f, 0.00961850584f);
    p = __INGOT_FMA(p, f, 0.0555035993f);
    p = __INGOT_FMA(p, f, 0.240226477f);
    p = __INGOT_FMA(p, f, 0.693147182f);
    p = __INGOT_FMA(p, f, 1.0f);
    int n = int(bitsOf(rounded) - bitsOf(__INGOT_ROUNDER));
    return p * powerOfTwo(n >> 1) * powerOfTwo(n - (n >> 1));
}

inline Pair times(float x, Pair factor) {
    float high = x * factor.high;
    return {high, __INGOT_FMA(x, factor.low, __INGOT_FMA(x, factor.high, -high))};
}

template <bool Fast>
float exp2(float x) {
    if constexpr (Fast)
        return quickExp2(x);
    else
        return exp2Of({limited(x, -160.0f, 160.0f), -0.0f});
}

template <bool Fast>
float exp(float x) {
    if constexpr (Fast)
        return quickExp2(x * 1.44269502f);
    else
        return exp2Of(times(limited(x, -110.0f, 110.0f), {1.44269502f, 1.92596303e-8f}));
}

template <bool Fast>
float exp10(float x) {
    if constexpr (Fast)
        return quickExp2(x * 3.32192802f);
    else
        return exp2Of(times(limited(x, -50.0f, 50.0f), {3.32192802f, 7.05953696e-8f}));
}

// log(1 + f), for 1 + f between the square roots of 1/2 and 2.
inline float logNearOne(float f) {
    float p = __INGOT_FMA(f, 0.0873943046f, -0.143093601f);
    p = __INGOT_FMA(p, f, 0.149169251f);
    p = __INGOT_FMA(p, f, -0.165701091f);
    p = __INGOT_FMA(p, f, 0.199621513f);
    p = __INGOT_FMA(p, f, -0.250017822f);
    p = __INGOT_FMA(p, f, 0.333339483f);
    p = __INGOT_FMA(p, f, -0.499999911f);
    return __INGOT_FMA(p, f * f, f);
}

// `ordinary` where x is positive and finite, and otherwise what every logarithm gives.
inline float withLogLimits(float x, float ordinary) {
    float limit = x == 0 ? -__INGOT_INFINITY : x < 0 ? __INGOT_NAN : x;
    return ((x > 0) & (x < __INGOT_INFINITY)) ? ordinary : limit;
}

// The logarithm of x in a base, given those of 2 and of e in that base.
template <bool Fast>
float logarithm(float x, float ofTwo, float ofE) {
    if constexpr (Fast) {
        if (__ingot_has_approximations()) return __ingot_approximate_log2(x) * ofTwo;
    }
    Split parts = split(x, 0.707106781f);
    return withLogLimits(x, __INGOT_FMA(float(parts.exponent), ofTwo, logNearOne(parts.fraction - 1) * ofE));
}

// These two have one variant. The GPU's approximation is off by 3.2 and 2.2 ulp in places, where 3 and 2 are allowed.
inline float log(float x) {
    return logarithm<false>(x, 0.693147182f, 1);
}

inline float log2(float x) {
    return logarithm<false>(x, 1, 1.44269502f);
}

// The second term puts back what rounding 1 + x lost.
inline float log1p(float x) {
    float sum = 1 + x;
    float correction = (x - (sum - 1)) / sum;
    return log(sum) + (isFiniteAndNotZero(sum) ? correction : 0);
}

// log2 of a positive, finite x to about 2^-30 of its value, as 2 atanh(s) / log(2) with s = (m - 1) / (m + 1).
inline Pair wideLog2(float x) {
    Split parts = split(x, 0.707106781f);
    float f = parts.fraction - 1;
    float reciprocal = 1 / (parts.fraction + 1);
    float s = f * reciprocal;
    float sLow = __INGOT_FMA(-s, f, __INGOT_FMA(s, -2.0f, f)) * reciprocal;
    float z = s * s;
    float p = __INGOT_FMA(z, 0.33649081f, 0.411927253f);
    p = __INGOT_FMA(p, z, 0.577078819f);
    p = __INGOT_FMA(p, z, 0.961796701f) * z;
    Pair first = times(s, {2.88539004f, 3.85192607e-8f});
    float tail = __INGOT_FMA(p, s, __INGOT_FMA(sLow, __INGOT_FMA(p, 3.0f, 2.88539004f), first.low));
    float exponent = float(parts.exponent);
    float sum = exponent + first.high;
    tail += exponent - sum + first.high;
    float high = sum + tail;
    return {high, sum - high + tail};
}

// The precise variant takes the long way so that powers of ten give whole numbers, from which programs count digits.
template <bool Fast>
float log10(float x) {
    if constexpr (Fast) {
        return logarithm<true>(x, 0.30103001f, 0.434294492f);
    } else {
        Pair binary = wideLog2(x);
        Pair decimal = times(binary.high, {0.30103001f, -1.43209888e-8f});
        return withLogLimits(x, decimal.high + __INGOT_FMA(binary.low, 0.30103001f, decimal.low));
    }
}

// a^y as 2^(y log2(a)). It is NaN for a negative a, and wherever that product is zero times infinity.
template <bool Fast>
float powr(float a, float y) {
    if constexpr (Fast) {
        return quickExp2(y * logarithm<true>(a, 1, 1.44269502f));
    } else {
        Pair wide = wideLog2(a);
        Pair t = times(y, {withLogLimits(a, wide.high), wide.low});
        return exp2Of({limited(t.high, -160.0f, 160.0f), __INGOT_ABS(t.high) < 160 ? t.low : 0});
    }
}

template <bool Fast>
float pow(float x, float y) {
    float a = __INGOT_ABS(x);
    float result = powr<Fast>(a, y);
    result = ((a == 1) | (y == 0)) ? 1 : result;
    bool isWhole = __builtin_elementwise_trunc(y) == y;
    bool isOdd = isWhole & (__builtin_elementwise_trunc(0.5f * y) != 0.5f * y);
    result = fromBits(bitsOf(result) | (bitsOf(x) & (isOdd ? 0x80000000 : 0)));
    result = ((x < 0) & (a < __INGOT_INFINITY) & !isWhole) ? __INGOT_NAN : result;
    // Where the exponent is a literal 2, as it often is, this leaves one multiplication.
    float square = x * x;
    return y == 2 ? square : result;
}

}  // namespace __ingot::math
__INGOT_END_EXACT
