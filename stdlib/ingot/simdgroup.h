// The SIMD-group and quad functions that move or combine data. A quad is a run of four lanes of a SIMD-group.
#pragma once

#include "vector.h"
#include "votes.h"

namespace __ingot {

// Clients define the functions for bool, bfloat and 64-bit types themselves, and test this trait to know when to.
template <class T>
struct LaneData {
    enum : bool {
        isValid = __is_arithmetic(T) && sizeof(T) <= 4 && !__is_same(T, bool) && !__is_same(T, bfloat),
        isInteger = isValid && __is_integral(T),
    };
};
template <class T, int N, bool P>
struct LaneData<vec<T, N, P>> : LaneData<T> {};

template <class T>
using laneData = when<LaneData<T>::isValid, T>;
template <class T>
using laneInteger = when<LaneData<T>::isInteger, T>;

template <class T>
T shuffle(T value, uint source) {
    return __builtin_bit_cast(T, bitsFor<T>(__ingot_simd_shuffle(__builtin_bit_cast(bitsFor<T>, value), source)));
}

#define __INGOT_SHUFFLE_AT(c, source) shuffle(value.c, source)
template <class T, int N, bool P>
vec<T, N> shuffle(vec<T, N, P> value, uint source) {
    __INGOT_RETURN_EACH(T, __INGOT_SHUFFLE_AT, source);
}

// The lane at `index`, modulo the width, in the caller's run of `width` lanes.
inline uint laneInRun(uint index, uint width) {
    return (lane() & -width) | (index & (width - 1));
}

// Takes the value `offset` lanes further on in the run. Past either end it wraps, and takes `filling` instead.
template <class T>
T shuffleAndFill(T data, T filling, int offset, uint width) {
    uint index = (lane() & (width - 1)) + offset;
    T own = shuffle(data, laneInRun(index, width)), filled = shuffle(filling, laneInRun(index, width));
    return index < width ? own : filled;
}

// The same, but past either end a lane keeps its own value.
template <class T>
T shuffleWithin(T data, int offset, uint width) {
    uint index = (lane() & (width - 1)) + offset;
    return shuffle(data, lane() + (index < width ? offset : 0));
}

template <uint Operation, uint Width, bool IsScan, class T>
T combine(T value) {
    if constexpr (__is_floating_point(T)) {
        if constexpr (IsScan)
            return __ingot_simd_scan_float(value, Operation, Width);
        else
            return __ingot_simd_reduce_float(value, Operation, Width);
    } else if constexpr (IsScan) {
        return __ingot_simd_scan_int(value, Operation, Width);
    } else {
        constexpr uint unsignedOperation = Operation == __ingot_min   ? __ingot_unsigned_min
                                           : Operation == __ingot_max ? __ingot_unsigned_max
                                                                      : Operation;
        return __ingot_simd_reduce_int(value, __is_signed(T) ? Operation : unsignedOperation, Width);
    }
}

#define __INGOT_COMBINE_AT(c, value) combine<Operation, Width, IsScan>(value.c)
template <uint Operation, uint Width, bool IsScan, class T, int N, bool P>
vec<T, N> combine(vec<T, N, P> value) {
    __INGOT_RETURN_EACH(T, __INGOT_COMBINE_AT, value);
}

}  // namespace __ingot

namespace metal {

template <class T>
struct __is_valid_simdgroup_type {
    static constexpr constant bool value = __ingot::LaneData<T>::isValid;
};

// clang-format off
#define __INGOT_LANE_FUNCTION(name, parameters, ...) \
    template <class T> __ingot::laneData<T> name parameters { return __VA_ARGS__; }
#define __INGOT_REDUCTION(name, Result, operation, width) \
    template <class T> __ingot::Result<T> name(T data) { return __ingot::combine<operation, width, false>(data); }
#define __INGOT_SCANS(group, name, operation, op, width) \
    __INGOT_LANE_FUNCTION(group##_prefix_exclusive_##name, (T data), __ingot::combine<operation, width, true>(data)) \
    __INGOT_LANE_FUNCTION(group##_prefix_inclusive_##name, (T data), group##_prefix_exclusive_##name(data) op data)

#define __INGOT_LANE_FUNCTIONS(group, width) \
    __INGOT_LANE_FUNCTION(group##_shuffle, (T data, ushort lane), \
        __ingot::shuffle(data, width == 32 ? lane : __ingot::laneInRun(lane, width))) \
    __INGOT_LANE_FUNCTION(group##_broadcast, (T data, ushort lane), group##_shuffle(data, lane)) \
    __INGOT_LANE_FUNCTION(group##_broadcast_first, (T data), group##_shuffle(data, __ingot::firstActiveLane<width>())) \
    __INGOT_LANE_FUNCTION(group##_shuffle_xor, (T data, ushort mask), \
        __ingot::shuffle(data, __ingot::lane() ^ (mask & (width - 1)))) \
    __INGOT_LANE_FUNCTION(group##_shuffle_down, (T data, ushort delta), __ingot::shuffleWithin(data, delta, width)) \
    __INGOT_LANE_FUNCTION(group##_shuffle_up, (T data, ushort delta), __ingot::shuffleWithin(data, -delta, width)) \
    __INGOT_LANE_FUNCTION(group##_shuffle_rotate_down, (T data, ushort delta), \
        group##_shuffle(data, __ingot::lane() + delta)) \
    __INGOT_LANE_FUNCTION(group##_shuffle_rotate_up, (T data, ushort delta), \
        group##_shuffle(data, __ingot::lane() - delta)) \
    __INGOT_LANE_FUNCTION(group##_shuffle_and_fill_down, \
        (T data, __ingot::given<T> filling, ushort delta, ushort modulo = width), \
        __ingot::shuffleAndFill(data, filling, delta, modulo)) \
    __INGOT_LANE_FUNCTION(group##_shuffle_and_fill_up, \
        (T data, __ingot::given<T> filling, ushort delta, ushort modulo = width), \
        __ingot::shuffleAndFill(data, filling, -delta, modulo)) \
    __INGOT_REDUCTION(group##_sum, laneData, __ingot_add, width) \
    __INGOT_REDUCTION(group##_product, laneData, __ingot_multiply, width) \
    __INGOT_REDUCTION(group##_min, laneData, __ingot_min, width) \
    __INGOT_REDUCTION(group##_max, laneData, __ingot_max, width) \
    __INGOT_REDUCTION(group##_and, laneInteger, __ingot_and, width) \
    __INGOT_REDUCTION(group##_or, laneInteger, __ingot_or, width) \
    __INGOT_REDUCTION(group##_xor, laneInteger, __ingot_xor, width) \
    __INGOT_SCANS(group, sum, __ingot_add, +, width) \
    __INGOT_SCANS(group, product, __ingot_multiply, *, width)

__INGOT_LANE_FUNCTIONS(simd, 32)
__INGOT_LANE_FUNCTIONS(quad, 4)
// clang-format on

}  // namespace metal
