// The geometric functions.
#pragma once

#include "math.h"

namespace metal {

// clang-format off
template <class T, int N, class = __ingot::RealElement<T>>
constexpr T dot(vec<T, N> a, vec<T, N> b) {
    if constexpr (N == 2) return a.x * b.x + a.y * b.y;
    else if constexpr (N == 3) return a.x * b.x + a.y * b.y + a.z * b.z;
    else return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
__INGOT_CONVERTING(dot, Real)

template <class T, class = __ingot::RealElement<T>>
constexpr vec<T, 3> cross(vec<T, 3> a, vec<T, 3> b) {
    return vec<T, 3>(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
__INGOT_CONVERTING(cross, Real)

template <class T, int N>
constexpr T length_squared(vec<T, N> v) { return dot(v, v); }
__INGOT_CONVERTING(length_squared, Real)

template <class T, int N>
constexpr T distance_squared(vec<T, N> a, vec<T, N> b) { return length_squared(a - b); }
__INGOT_CONVERTING(distance_squared, Real)

template <class T, int N>
constexpr vec<T, N> faceforward(vec<T, N> normal, vec<T, N> incident, vec<T, N> reference) {
    return dot(reference, incident) < 0 ? normal : -normal;
}
__INGOT_CONVERTING(faceforward, Real)

template <class T, int N>
constexpr vec<T, N> reflect(vec<T, N> incident, vec<T, N> normal) {
    return incident - 2 * dot(normal, incident) * normal;
}
__INGOT_CONVERTING(reflect, Real)

template <class T, int N, bool P, bool Q>
vec<T, N> refract(__ingot::vec<T, N, P> incident, __ingot::vec<T, N, Q> normal, __ingot::given<T> eta) {
    T cosine = dot(normal, incident);
    T k = 1 - eta * eta * (1 - cosine * cosine);
    return k < 0 ? vec<T, N>(0) : eta * incident - (eta * cosine + sqrt(k)) * normal;
}

// Each namespace's own sqrt and rsqrt make the variants. Squares are summed in float, where half's do not overflow.
#define __INGOT_LENGTH_FUNCTIONS \
    template <class T, int N, class = __ingot::RealElement<T>> \
    T length(vec<T, N> v) { return sqrt(length_squared(vec<float, N>(v))); } \
    template <class T, int N, class = __ingot::RealElement<T>> \
    T distance(vec<T, N> a, vec<T, N> b) { return length(a - b); } \
    template <class T, int N, class = __ingot::RealElement<T>> \
    vec<T, N> normalize(vec<T, N> v) { \
        vec<float, N> wide(v); \
        return vec<T, N>(wide * rsqrt(length_squared(wide))); \
    } \
    __INGOT_CONVERTING(length, Real) \
    __INGOT_CONVERTING(distance, Real) \
    __INGOT_CONVERTING(normalize, Real)

__INGOT_LENGTH_FUNCTIONS
namespace fast { __INGOT_LENGTH_FUNCTIONS }
namespace precise { __INGOT_LENGTH_FUNCTIONS }
// clang-format on

}  // namespace metal
