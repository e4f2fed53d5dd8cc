// Names from inside Apple's library that real kernels use, though the specification has none of them.
#pragma once

#include "math.h"
#include "simdgroup_matrix.h"
#include "traits.h"
#include "wide_vector.h"

#define __METAL_PRECISE_MATH__ 0
#define __METAL_FAST_MATH__ 1
#define __METAL_MAYBE_FAST_MATH__ __ingot_fast_functions

// clang-format off
// Macros, so that the mode picks a variant before any code is made for the other.
#define __INGOT_IN_MODE(f, mode, ...) ((mode) ? ::metal::fast::f(__VA_ARGS__) : ::metal::precise::f(__VA_ARGS__))
#define __metal_acos(x, mode) __INGOT_IN_MODE(acos, mode, x)
#define __metal_acosh(x, mode) __INGOT_IN_MODE(acosh, mode, x)
#define __metal_asin(x, mode) __INGOT_IN_MODE(asin, mode, x)
#define __metal_asinh(x, mode) __INGOT_IN_MODE(asinh, mode, x)
#define __metal_atan(x, mode) __INGOT_IN_MODE(atan, mode, x)
#define __metal_atanh(x, mode) __INGOT_IN_MODE(atanh, mode, x)
#define __metal_ceil(x, mode) __INGOT_IN_MODE(ceil, mode, x)
#define __metal_cos(x, mode) __INGOT_IN_MODE(cos, mode, x)
#define __metal_cosh(x, mode) __INGOT_IN_MODE(cosh, mode, x)
#define __metal_cospi(x, mode) __INGOT_IN_MODE(cospi, mode, x)
#define __metal_exp(x, mode) __INGOT_IN_MODE(exp, mode, x)
#define __metal_exp10(x, mode) __INGOT_IN_MODE(exp10, mode, x)
#define __metal_exp2(x, mode) __INGOT_IN_MODE(exp2, mode, x)
#define __metal_fabs(x, mode) __INGOT_IN_MODE(fabs, mode, x)
#define __metal_floor(x, mode) __INGOT_IN_MODE(floor, mode, x)
#define __metal_fract(x, mode) __INGOT_IN_MODE(fract, mode, x)
#define __metal_log(x, mode) __INGOT_IN_MODE(log, mode, x)
#define __metal_log10(x, mode) __INGOT_IN_MODE(log10, mode, x)
#define __metal_log2(x, mode) __INGOT_IN_MODE(log2, mode, x)
#define __metal_rint(x, mode) __INGOT_IN_MODE(rint, mode, x)
#define __metal_round(x, mode) __INGOT_IN_MODE(round, mode, x)
#define __metal_rsqrt(x, mode) __INGOT_IN_MODE(rsqrt, mode, x)
#define __metal_saturate(x, mode) __INGOT_IN_MODE(saturate, mode, x)
#define __metal_sin(x, mode) __INGOT_IN_MODE(sin, mode, x)
#define __metal_sinh(x, mode) __INGOT_IN_MODE(sinh, mode, x)
#define __metal_sinpi(x, mode) __INGOT_IN_MODE(sinpi, mode, x)
#define __metal_sqrt(x, mode) __INGOT_IN_MODE(sqrt, mode, x)
#define __metal_tan(x, mode) __INGOT_IN_MODE(tan, mode, x)
#define __metal_tanh(x, mode) __INGOT_IN_MODE(tanh, mode, x)
#define __metal_tanpi(x, mode) __INGOT_IN_MODE(tanpi, mode, x)
#define __metal_trunc(x, mode) __INGOT_IN_MODE(trunc, mode, x)
#define __metal_atan2(x, y, mode) __INGOT_IN_MODE(atan2, mode, x, y)
#define __metal_copysign(x, y, mode) __INGOT_IN_MODE(copysign, mode, x, y)
#define __metal_divide(x, y, mode) __INGOT_IN_MODE(divide, mode, x, y)
#define __metal_fmax(x, y, mode) __INGOT_IN_MODE(fmax, mode, x, y)
#define __metal_fmin(x, y, mode) __INGOT_IN_MODE(fmin, mode, x, y)
#define __metal_fmod(x, y, mode) __INGOT_IN_MODE(fmod, mode, x, y)
#define __metal_ldexp(x, y, mode) __INGOT_IN_MODE(ldexp, mode, x, y)
#define __metal_pow(x, y, mode) __INGOT_IN_MODE(pow, mode, x, y)
#define __metal_powr(x, y, mode) __INGOT_IN_MODE(powr, mode, x, y)
#define __metal_fmax3(x, y, z, mode) __INGOT_IN_MODE(fmax3, mode, x, y, z)
#define __metal_fmedian3(x, y, z, mode) __INGOT_IN_MODE(fmedian3, mode, x, y, z)
#define __metal_fmin3(x, y, z, mode) __INGOT_IN_MODE(fmin3, mode, x, y, z)
#define __metal_fma(x, y, z) ::metal::precise::fma(x, y, z)
#define __metal_frexp(x, exponent) ::metal::precise::frexp(x, *(exponent))
#define __metal_nextafter(x, y) ::metal::precise::nextafter(x, y)

#define __metal_get_simdgroup_size(type) ushort(32)
#define __metal_get_thread_index_in_simdgroup(type) ushort(::__ingot::lane())
#define __metal_simd_broadcast ::metal::simd_broadcast
#define __metal_simd_broadcast_first ::metal::simd_broadcast_first
#define __metal_simd_shuffle ::metal::simd_shuffle
#define __metal_simd_shuffle_and_fill_down ::metal::simd_shuffle_and_fill_down
#define __metal_simd_shuffle_and_fill_up ::metal::simd_shuffle_and_fill_up
#define __metal_simd_shuffle_down ::metal::simd_shuffle_down
#define __metal_simd_shuffle_up ::metal::simd_shuffle_up
#define __metal_simd_shuffle_rotate_down ::metal::simd_shuffle_rotate_down
#define __metal_simd_shuffle_rotate_up ::metal::simd_shuffle_rotate_up
#define __metal_simd_shuffle_xor ::metal::simd_shuffle_xor
#define __metal_simd_max ::metal::simd_max
#define __metal_simd_min ::metal::simd_min
#define __metal_simd_sum ::metal::simd_sum
#define __metal_simd_product ::metal::simd_product
#define __metal_simd_prefix_exclusive_product ::metal::simd_prefix_exclusive_product
#define __metal_simd_prefix_exclusive_sum ::metal::simd_prefix_exclusive_sum
#define __metal_simd_prefix_inclusive_product ::metal::simd_prefix_inclusive_product
#define __metal_simd_prefix_inclusive_sum ::metal::simd_prefix_inclusive_sum
// MLX calls this one on a float.
#define __metal_simd_xor(x) ::metal::as_type<decltype(x)>(::metal::simd_xor(::metal::as_type<uint>(x)))
// clang-format on

// The storage of a matrix as metal-flash-attention declares it, of which a lane uses the first two elements.
template <class A, class B, class C, class D>
metal::vec<D, 64> __metal_simdgroup_matrix_8x8_multiply_accumulate(const thread metal::vec<A, 64>& a,
                                                                   const thread metal::vec<B, 64>& b,
                                                                   const thread metal::vec<C, 64>& c,
                                                                   const thread metal::vec<D, 64>&) {
    float2 sum = __ingot::tile::multiplyAccumulate(float2(a[0], a[1]), float2(b[0], b[1]), float2(c[0], c[1]));
    metal::vec<D, 64> d;
    d[0] = D(sum.x);
    d[1] = D(sum.y);
    return d;
}

namespace metal {

template <class... B>
using _disjunction = disjunction<B...>;
template <class... B>
using _conjunction = conjunction<B...>;

}  // namespace metal
