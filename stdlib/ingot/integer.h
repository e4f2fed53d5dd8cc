// The integer functions. Their overloads of abs, min, max and clamp get their vector forms in math/functions.h.
#pragma once

#include "overloads.h"

namespace __ingot::integer {

template <class T>
constexpr T highProduct(T a, T b) {
    if constexpr (sizeof(T) < 8) {
        return T(ulong(a) * ulong(b) >> 8 * sizeof(T));
    } else {
        ulong a0 = uint(a), a1 = ulong(a) >> 32, b0 = uint(b), b1 = ulong(b) >> 32;
        ulong middle = a1 * b0 + (a0 * b0 >> 32);
        ulong high = a1 * b1 + (middle >> 32) + ((a0 * b1 + uint(middle)) >> 32);
        if constexpr (__is_signed(T)) high -= ulong(a < 0 ? b : 0) + ulong(b < 0 ? a : 0);
        return T(high);
    }
}

template <class T>
constexpr T largest() {
    using U = __make_unsigned(T);
    return T(U(-1) >> __is_signed(T));
}

// `wrapped` is a + b or a - b, and `isDownward` says whether that should be less than a.
template <class T>
constexpr T saturated(T a, T wrapped, bool isDownward) {
    T limit = isDownward ? T(~largest<T>()) : largest<T>();
    return (isDownward ? wrapped > a : wrapped < a) ? limit : wrapped;
}

// The sum is formed in twice the width, as a high and a low half.
template <class T>
constexpr T saturatedMultiplyAdd(T a, T b, T c) {
    using U = __make_unsigned(T);
    U low = U(ulong(a) * ulong(b) + ulong(c));
    T high = T(U(highProduct(a, b)) + U(low < U(c)) - U(c < 0));
    T limit = high < 0 ? T(~largest<T>()) : largest<T>();
    return high == T(T(low) < 0 ? -1 : 0) ? T(low) : limit;
}

constexpr ulong lowBits(uint count) {
    return count < 64 ? (1ul << count) - 1 : ~0ul;
}

}  // namespace __ingot::integer

namespace metal {

// clang-format off
// U is T's unsigned twin, in which arithmetic wraps.
#define __INGOT_INTEGER_FUNCTIONS(T, U) \
    constexpr T abs(T x) { return x < 0 ? T(-U(x)) : x; } \
    constexpr U absdiff(T a, T b) { return a < b ? U(b) - U(a) : U(a) - U(b); } \
    constexpr T max(T a, T b) { return __builtin_elementwise_max(a, b); } \
    constexpr T min(T a, T b) { return __builtin_elementwise_min(a, b); } \
    constexpr T max3(T a, T b, T c) { return max(max(a, b), c); } \
    constexpr T min3(T a, T b, T c) { return min(min(a, b), c); } \
    constexpr T median3(T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); } \
    constexpr T clamp(T x, T low, T high) { return min(max(x, low), high); } \
    constexpr T addsat(T a, T b) { return __ingot::integer::saturated<T>(a, U(a) + U(b), b < 0); } \
    constexpr T subsat(T a, T b) { return __ingot::integer::saturated<T>(a, U(a) - U(b), b > 0); } \
    constexpr T hadd(T a, T b) { return (a & b) + ((a ^ b) >> 1); } \
    constexpr T rhadd(T a, T b) { return (a | b) - ((a ^ b) >> 1); } \
    constexpr T mulhi(T a, T b) { return __ingot::integer::highProduct(a, b); } \
    constexpr T madhi(T a, T b, T c) { return U(mulhi(a, b)) + U(c); } \
    constexpr T madsat(T a, T b, T c) { return __ingot::integer::saturatedMultiplyAdd(a, b, c); } \
    constexpr T clz(T x) { return __builtin_clzg(U(x), int(8 * sizeof(T))); } \
    constexpr T ctz(T x) { return __builtin_ctzg(U(x), int(8 * sizeof(T))); } \
    constexpr T popcount(T x) { return __builtin_popcountg(U(x)); } \
    constexpr T reverse_bits(T x) { return __builtin_elementwise_bitreverse(x); } \
    constexpr T rotate(T x, T count) { \
        return U(x) << (count & (8 * sizeof(T) - 1)) | U(x) >> (-U(count) & (8 * sizeof(T) - 1)); \
    } \
    constexpr T extract_bits(T x, uint offset, uint bits) { \
        T top = T(U(x) << (-(offset + bits) & (8 * sizeof(T) - 1))); \
        return bits == 0 ? 0 : top >> (-bits & (8 * sizeof(T) - 1)); \
    } \
    constexpr T insert_bits(T base, T insert, uint offset, uint bits) { \
        offset &= 8 * sizeof(T) - 1; \
        U mask = U(__ingot::integer::lowBits(bits)) << offset; \
        return (base & ~mask) | (U(insert) << offset & mask); \
    }
__INGOT_INTEGER_FUNCTIONS(char, uchar)
__INGOT_INTEGER_FUNCTIONS(int8_t, uchar)
__INGOT_INTEGER_FUNCTIONS(uchar, uchar)
__INGOT_INTEGER_FUNCTIONS(short, ushort)
__INGOT_INTEGER_FUNCTIONS(ushort, ushort)
__INGOT_INTEGER_FUNCTIONS(int, uint)
__INGOT_INTEGER_FUNCTIONS(uint, uint)
__INGOT_INTEGER_FUNCTIONS(long, ulong)
__INGOT_INTEGER_FUNCTIONS(ulong, ulong)

constexpr int mul24(int a, int b) { return uint(a) * uint(b); }
constexpr uint mul24(uint a, uint b) { return a * b; }
constexpr int mad24(int a, int b, int c) { return uint(a) * uint(b) + uint(c); }
constexpr uint mad24(uint a, uint b, uint c) { return a * b + c; }

__INGOT_FORMS(__make_unsigned(T), absdiff, 2, Integer)
__INGOT_FORMS(T, addsat, 2, Integer)
__INGOT_FORMS(T, subsat, 2, Integer)
__INGOT_FORMS(T, hadd, 2, Integer)
__INGOT_FORMS(T, rhadd, 2, Integer)
__INGOT_FORMS(T, mulhi, 2, Integer)
__INGOT_FORMS(T, madhi, 3, Integer)
__INGOT_FORMS(T, madsat, 3, Integer)
__INGOT_FORMS(T, mul24, 2, Integer)
__INGOT_FORMS(T, mad24, 3, Integer)
__INGOT_FORMS(T, clz, 1, Integer)
__INGOT_FORMS(T, ctz, 1, Integer)
__INGOT_FORMS(T, popcount, 1, Integer)
__INGOT_FORMS(T, reverse_bits, 1, Integer)
__INGOT_FORMS(T, rotate, 2, Integer)

#define __INGOT_EXTRACT_AT(c, f) f(a.c, offset, bits)
#define __INGOT_INSERT_AT(c, f) f(a.c, b.c, offset, bits)
// clang-format on

template <class T, int N, bool P>
constexpr vec<T, N> extract_bits(__ingot::vec<T, N, P> a, uint offset, uint bits) {
    __INGOT_RETURN_EACH(T, __INGOT_EXTRACT_AT, extract_bits);
}

template <class T, int N, bool P>
constexpr vec<T, N> insert_bits(__ingot::vec<T, N, P> a, __ingot::given<vec<T, N>> b, uint offset, uint bits) {
    __INGOT_RETURN_EACH(T, __INGOT_INSERT_AT, insert_bits);
}

}  // namespace metal
