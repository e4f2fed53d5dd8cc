// array<T, N>: a C array that can be copied, in any address space.
#pragma once

#include "scalar.h"

namespace metal {

// clang-format off
#define __INGOT_ARRAY_ACCESS(qualifiers) \
    constexpr qualifiers T& operator[](size_t i) qualifiers { return __elements[i]; } \
    constexpr qualifiers T& front() qualifiers { return __elements[0]; } \
    constexpr qualifiers T& back() qualifiers { return __elements[N - 1]; } \
    constexpr qualifiers T* data() qualifiers { return __elements; } \
    constexpr qualifiers T* begin() qualifiers { return __elements; } \
    constexpr qualifiers T* end() qualifiers { return __elements + N; }

template <class T, size_t N>
struct array {
    typedef T value_type;
    typedef size_t size_type;

    T __elements[N ? N : 1];

    constexpr size_t size() const __generic { return N; }
    constexpr size_t max_size() const __generic { return N; }
    constexpr bool empty() const __generic { return N == 0; }

    __INGOT_ARRAY_ACCESS(thread) __INGOT_ARRAY_ACCESS(const thread)
    __INGOT_ARRAY_ACCESS(device) __INGOT_ARRAY_ACCESS(const device)
    __INGOT_ARRAY_ACCESS(threadgroup) __INGOT_ARRAY_ACCESS(const threadgroup)
    __INGOT_ARRAY_ACCESS(constant)
};
// clang-format on

}  // namespace metal
