// Votes among the active lanes of a SIMD-group or a quad.
#pragma once

#include "intrinsics.h"
#include "scalar.h"

namespace __ingot {

inline uint lane() {
    return __ingot_builtin(__ingot_lane_in_simdgroup, 0);
}

// The votes of the caller's run of `Width` lanes, in the low bits.
template <uint Width>
uint ballot(bool vote) {
    if constexpr (Width == 32)
        return __ingot_simd_ballot(vote);
    else
        return __ingot_simd_ballot(vote) >> (lane() & -Width) & ((1u << Width) - 1);
}

template <uint Width>
uint firstActiveLane() {
    return __builtin_ctzg(ballot<Width>(true), 0);
}

template <class Bits, uint Width>
class Vote {
public:
    typedef Bits vote_t;

    explicit constexpr Vote(vote_t bits = 0) __generic : __bits(bits) {}
    explicit constexpr operator vote_t() const __generic { return __bits; }

    constexpr bool all() const __generic { return (~__bits & ((1ul << Width) - 1)) == 0; }
    constexpr bool any() const __generic { return (__bits & ((1ul << Width) - 1)) != 0; }

private:
    vote_t __bits;
};

}  // namespace __ingot

namespace metal {

typedef __ingot::Vote<ulong, 32> simd_vote;
typedef __ingot::Vote<ushort, 4> quad_vote;

// clang-format off
#define __INGOT_VOTES(group, width) \
    inline group##_vote group##_ballot(bool vote) { return group##_vote(__ingot::ballot<width>(vote)); } \
    inline group##_vote group##_active_threads_mask() { return group##_ballot(true); } \
    inline bool group##_all(bool vote) { return __ingot::ballot<width>(!vote) == 0; } \
    inline bool group##_any(bool vote) { return __ingot::ballot<width>(vote) != 0; } \
    inline bool group##_is_first() { return __ingot::lane() % width == __ingot::firstActiveLane<width>(); } \
    inline bool group##_is_helper_thread() { return false; }
__INGOT_VOTES(simd, 32)
__INGOT_VOTES(quad, 4)
// clang-format on

}  // namespace metal
