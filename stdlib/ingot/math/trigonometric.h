// Trigonometric functions and their inverses.
#pragma once

#include "exact.h"

__INGOT_BEGIN_EXACT
namespace __ingot::math {

// quarters * pi/2 + rest, with the rest within pi/4 of zero. Only the two low bits of `quarters` have meaning.
struct Angle {
    float rest;
    uint quarters;
};

// Payne and Hanek's reduction, for finite x from 2^16 up: multiplies by just those 96 bits of 2/pi that matter.
inline Angle reduceHuge(float x) {
    uint bits = bitsOf(x);
    ulong mantissa = (bits & 0x7fffff) | 0x800000;
    // The bits of 2/pi, after 32 zeros. Those before the window only add whole turns.
    uint skipped = (bits >> 23 & 0xff) - 120;
    ulong first = skipped < 64 ? 0x00000000a2f9836e : skipped < 128 ? 0x4e441529fc2757d1 : 0xf534ddc0db629599;
    ulong second = skipped < 64 ? 0x4e441529fc2757d1 : skipped < 128 ? 0xf534ddc0db629599 : 0x3c439041fe5163ab;
    ulong third = skipped < 64 ? 0xf534ddc0db629599 : 0x3c439041fe5163ab;
    uint shift = skipped & 63;
    ulong high = first << shift | second >> 1 >> (63 - shift);
    ulong low = (second << shift | third >> 1 >> (63 - shift)) >> 32;
    ulong turns = mantissa * high + (mantissa * low >> 32);

    uint quarters = uint((turns + (1ul << 61)) >> 62);
    float rest = float(long(turns << 2)) * 0x1.921fb6p-64f;
    return {x < 0 ? -rest : rest, x < 0 ? -quarters : quarters};
}

template <bool Fast>
Angle reduce(float x) {
    float rounded = __INGOT_FMA(x, 0.636619747f, __INGOT_ROUNDER);
    float n = rounded - __INGOT_ROUNDER;
    float rest = __INGOT_FMA(n, -1.57079637f, x);
    rest = __INGOT_FMA(n, 4.37113883e-8f, rest);
    rest = __INGOT_FMA(n, 1.71512451e-15f, rest);
    rest = n == 0 ? x : rest;  // keeps the sign of a zero
    if constexpr (Fast) {
        // Past 2^22 the reduction means nothing, but sines still lie in [-1, 1].
        return {limited(rest, -1.0f, 1.0f), bitsOf(rounded)};
    } else {
        if (__builtin_expect((__INGOT_ABS(x) >= 0x1p16f) & (__INGOT_ABS(x) < __INGOT_INFINITY), false))
            return reduceHuge(x);
        return {rest, bitsOf(rounded)};
    }
}

// The angle x * pi. Whole turns go first, exactly.
inline Angle reduceHalfTurns(float x) {
    float withinTurn = __INGOT_FMA(__builtin_elementwise_trunc(0.5f * x), -2.0f, x);
    float rounded = __INGOT_FMA(withinTurn, 2.0f, __INGOT_ROUNDER);
    float rest = __INGOT_FMA(rounded - __INGOT_ROUNDER, -0.5f, withinTurn);
    return {__INGOT_FMA(rest, 3.14159274f, rest * -8.74227766e-8f), bitsOf(rounded)};
}

inline float sineNearZero(float r) {
    float z = r * r;
    float p = __INGOT_FMA(z, -0.000195060231f, 0.0083320979f);
    p = __INGOT_FMA(p, z, -0.166666538f);
    return __INGOT_WITH_SIGN(__INGOT_FMA(p * z, r, r), r);
}

inline float cosineNearZero(float r) {
    float z = r * r;
    float p = __INGOT_FMA(z, 2.44286439e-5f, -0.00138872908f);
    p = __INGOT_FMA(p, z, 0.0416666456f);
    p = __INGOT_FMA(p, z, -0.5f);
    return __INGOT_FMA(p, z, 1.0f);
}

inline float sineOf(Angle angle, uint moreQuarters) {
    uint quarters = angle.quarters + moreQuarters;
    float sine = sineNearZero(angle.rest), cosine = cosineNearZero(angle.rest);
    return fromBits(bitsOf(quarters & 1 ? cosine : sine) ^ (quarters & 2) << 30);
}

inline float tangentOf(Angle angle) {
    float sine = sineNearZero(angle.rest), cosine = cosineNearZero(angle.rest);
    return (angle.quarters & 1 ? -cosine : sine) / (angle.quarters & 1 ? sine : cosine);
}

// The hardware's sine loses accuracy as its argument grows, so it gets one within half a turn of zero.
inline float withinHalfTurn(float x) {
    float n = __builtin_elementwise_rint(x * 0.159154937f);
    return __INGOT_FMA(n, 1.74845553e-7f, __INGOT_FMA(n, -6.28318548f, x));
}

template <bool Fast>
float sin(float x) {
    if constexpr (Fast) {
        if (__ingot_has_approximations()) return __ingot_approximate_sin(withinHalfTurn(x));
    }
    return sineOf(reduce<Fast>(x), 0);
}

template <bool Fast>
float cos(float x) {
    if constexpr (Fast) {
        if (__ingot_has_approximations()) return __ingot_approximate_cos(withinHalfTurn(x));
    }
    return sineOf(reduce<Fast>(x), 1);
}

template <bool Fast>
float tan(float x) {
    return tangentOf(reduce<Fast>(x));
}

inline float sinpi(float x) {
    float result = sineOf(reduceHalfTurns(x), 0);
    return result == 0 ? __INGOT_WITH_SIGN(0.0f, x) : result;
}

inline float cospi(float x) {
    return sineOf(reduceHalfTurns(x), 1) + 0.0f;
}

// Dividing these two gives the zeros and the poles their signs.
inline float tanpi(float x) {
    return sinpi(x) / cospi(x);
}

// asin(a) for a up to 1/2, and beyond that half of acos(a).
inline float foldedAsin(float a) {
    float square = a * a, folded = __INGOT_FMA(a, -0.5f, 0.5f), root = __builtin_elementwise_sqrt(folded);
    float z = a > 0.5f ? folded : square, s = a > 0.5f ? root : a;
    float p = __INGOT_FMA(z, 0.0422117971f, 0.0241520926f);
    p = __INGOT_FMA(p, z, 0.0454760417f);
    p = __INGOT_FMA(p, z, 0.0749525204f);
    p = __INGOT_FMA(p, z, 0.166667536f);
    return __INGOT_FMA(p * z, s, s);
}

inline float asin(float x) {
    float a = __INGOT_ABS(x), folded = foldedAsin(a);
    float large = __INGOT_FMA(folded, -2.0f, 1.57079637f);
    return __INGOT_WITH_SIGN(a > 0.5f ? large : folded, x);
}

inline float acos(float x) {
    float a = __INGOT_ABS(x), folded = __INGOT_WITH_SIGN(foldedAsin(a), x);
    float small = 1.57079637f - folded, large = __INGOT_FMA(folded, 2.0f, x < 0 ? 3.14159274f : 0.0f);
    return a > 0.5f ? large : small;
}

// The angle of a point in the first quadrant, given its smaller coordinate over its larger.
inline float angleFromSlope(float slope, bool isSteep) {
    float z = slope * slope;
    float p = __INGOT_FMA(z, 0.00292035984f, -0.0163665209f);
    p = __INGOT_FMA(p, z, 0.0432094261f);
    p = __INGOT_FMA(p, z, -0.0755199343f);
    p = __INGOT_FMA(p, z, 0.106658928f);
    p = __INGOT_FMA(p, z, -0.142110243f);
    p = __INGOT_FMA(p, z, 0.199937686f);
    p = __INGOT_FMA(p, z, -0.333331525f);
    float angle = __INGOT_FMA(p * z, slope, slope), steep = 1.57079637f - angle;
    return isSteep ? steep : angle;
}

inline float atan(float x) {
    float a = __INGOT_ABS(x), reciprocal = 1 / a;
    return __INGOT_WITH_SIGN(angleFromSlope(a > 1 ? reciprocal : a, a > 1), x);
}

inline float atan2(float y, float x) {
    float across = __INGOT_ABS(x), up = __INGOT_ABS(y);
    bool isSteep = up > across;
    float slope = (isSteep ? across : up) / (isSteep ? up : across);
    slope = up == across ? float(up != 0) : slope;  // two zeros, or two infinities
    float angle = angleFromSlope(slope, isSteep), mirrored = 3.14159274f - angle;
    return __INGOT_WITH_SIGN(int(bitsOf(x)) < 0 ? mirrored : angle, y);
}

}  // namespace __ingot::math
__INGOT_END_EXACT
