// Conversions between colours and packed integers. The first component lies in the lowest bits.
#pragma once

#include "math.h"

__INGOT_BEGIN_EXACT
namespace __ingot::pack {

// NaN packs as zero.
inline uint toUnorm(float x, uint bits) {
    return uint(metal::rint(metal::saturate(x) * float((1u << bits) - 1)));
}

inline uint toSnorm(float x, uint bits) {
    return int(metal::rint(math::limited(x, -1.0f, 1.0f) * float((1u << (bits - 1)) - 1))) & ((1u << bits) - 1);
}

inline float fromUnorm(uint word, uint offset, uint bits) {
    return float(metal::extract_bits(word, offset, bits)) / float((1u << bits) - 1);
}

inline float fromSnorm(uint word, uint offset, uint bits) {
    return metal::fmax(float(metal::extract_bits(int(word), offset, bits)) / float((1u << (bits - 1)) - 1), -1.0f);
}

inline float toSrgb(float x) {
    x = metal::saturate(x);
    return x < 0.0031308f ? 12.92f * x : 1.055f * math::powr<false>(x, 1 / 2.4f) - 0.055f;
}

inline float fromSrgb(float x) {
    return x <= 0.04045f ? x / 12.92f : math::powr<false>((x + 0.055f) / 1.055f, 2.4f);
}

}  // namespace __ingot::pack
__INGOT_END_EXACT

namespace metal {

// clang-format off
#define __INGOT_PACK_AT(c, Norm, offset, bits) __ingot::pack::to##Norm(v.c, bits) << (offset)
#define __INGOT_UNPACK_AT(Norm, offset, bits) __ingot::pack::from##Norm(word, offset, bits)

// `packed` is the word for the vector v, and the other arguments are the components for a word.
#define __INGOT_FORMAT(name, Word, N, packed, ...) \
    inline Word pack_float_to_##name(float##N v) { return packed; } \
    inline Word pack_half_to_##name(half##N v) { return pack_float_to_##name(float##N(v)); } \
    inline float##N unpack_##name##_to_float(Word word) { return float##N(__VA_ARGS__); } \
    inline half##N unpack_##name##_to_half(Word word) { return half##N(unpack_##name##_to_float(word)); }
#define __INGOT_FORMAT2(name, Norm, bits) \
    __INGOT_FORMAT(name, uint, 2, __INGOT_PACK_AT(x, Norm, 0, bits) | __INGOT_PACK_AT(y, Norm, bits, bits), \
        __INGOT_UNPACK_AT(Norm, 0, bits), __INGOT_UNPACK_AT(Norm, bits, bits))
#define __INGOT_FORMAT4(name, Norm, bits, alphaBits) \
    __INGOT_FORMAT(name, uint, 4, \
        __INGOT_PACK_AT(x, Norm, 0, bits) | __INGOT_PACK_AT(y, Norm, bits, bits) | \
        __INGOT_PACK_AT(z, Norm, 2 * bits, bits) | __INGOT_PACK_AT(w, Norm, 3 * bits, alphaBits), \
        __INGOT_UNPACK_AT(Norm, 0, bits), __INGOT_UNPACK_AT(Norm, bits, bits), \
        __INGOT_UNPACK_AT(Norm, 2 * bits, bits), __INGOT_UNPACK_AT(Norm, 3 * bits, alphaBits))

__INGOT_FORMAT2(unorm2x16, Unorm, 16)
__INGOT_FORMAT2(snorm2x16, Snorm, 16)
__INGOT_FORMAT4(unorm4x8, Unorm, 8, 8)
__INGOT_FORMAT4(snorm4x8, Snorm, 8, 8)
__INGOT_FORMAT4(unorm10a2, Unorm, 10, 2)
__INGOT_FORMAT4(snorm10a2, Snorm, 10, 2)
__INGOT_FORMAT(unorm565, ushort, 3,
    __INGOT_PACK_AT(x, Unorm, 0, 5) | __INGOT_PACK_AT(y, Unorm, 5, 6) | __INGOT_PACK_AT(z, Unorm, 11, 5),
    __INGOT_UNPACK_AT(Unorm, 0, 5), __INGOT_UNPACK_AT(Unorm, 5, 6), __INGOT_UNPACK_AT(Unorm, 11, 5))
// clang-format on

inline uint pack_float_to_srgb_unorm4x8(float4 v) {
    using __ingot::pack::toSrgb;
    return pack_float_to_unorm4x8(float4(toSrgb(v.x), toSrgb(v.y), toSrgb(v.z), v.w));
}

inline uint pack_half_to_srgb_unorm4x8(half4 v) {
    return pack_float_to_srgb_unorm4x8(float4(v));
}

inline float4 unpack_unorm4x8_srgb_to_float(uint word) {
    using __ingot::pack::fromSrgb;
    float4 v = unpack_unorm4x8_to_float(word);
    return float4(fromSrgb(v.x), fromSrgb(v.y), fromSrgb(v.z), v.w);
}

inline half4 unpack_unorm4x8_srgb_to_half(uint word) {
    return half4(unpack_unorm4x8_srgb_to_float(word));
}

}  // namespace metal
