// The components of a vector, and their swizzles.
//
// Single components are real fields. Longer swizzles are properties, whose setters store only the components named.
// Clang looks for a property's accessors in the object's own class, so all element types share one set of names.
#pragma once

#include "scalar.h"

namespace __ingot {

template <class T, int N, bool Packed = false>
struct vec;

// clang-format off
#define __INGOT_KEEP(...) __VA_ARGS__
#define __INGOT_DROP(...)

// Calls F(name, length, components...) for every swizzle. Z and W keep or drop those that name z and w.
#define __INGOT_SWIZZLES(F, Z, W) \
    __INGOT_FROM1(F, Z, W, x) __INGOT_FROM1(F, Z, W, y) Z(__INGOT_FROM1(F, Z, W, z)) W(__INGOT_FROM1(F, Z, W, w))
#define __INGOT_FROM1(F, Z, W, i) \
    __INGOT_FROM2(F, Z, W, i, x) __INGOT_FROM2(F, Z, W, i, y) \
    Z(__INGOT_FROM2(F, Z, W, i, z)) W(__INGOT_FROM2(F, Z, W, i, w))
#define __INGOT_FROM2(F, Z, W, i, j) \
    F(i##j, 2, i, j, , ) \
    __INGOT_FROM3(F, Z, W, i, j, x) __INGOT_FROM3(F, Z, W, i, j, y) \
    Z(__INGOT_FROM3(F, Z, W, i, j, z)) W(__INGOT_FROM3(F, Z, W, i, j, w))
#define __INGOT_FROM3(F, Z, W, i, j, k) \
    F(i##j##k, 3, i, j, k, ) \
    F(i##j##k##x, 4, i, j, k, x) F(i##j##k##y, 4, i, j, k, y) \
    Z(F(i##j##k##z, 4, i, j, k, z)) W(F(i##j##k##w, 4, i, j, k, w))

#define __INGOT_COLOR_
#define __INGOT_COLOR_x r
#define __INGOT_COLOR_y g
#define __INGOT_COLOR_z b
#define __INGOT_COLOR_w a
#define __INGOT_PASTE(i, j, k, l) i##j##k##l
#define __INGOT_JOIN(...) __INGOT_PASTE(__VA_ARGS__)
#define __INGOT_PROPERTIES(name, length, i, j, k, l) \
    __declspec(property(get = __get_##name, put = __set_##name)) int name, \
        __INGOT_JOIN(__INGOT_COLOR_##i, __INGOT_COLOR_##j, __INGOT_COLOR_##k, __INGOT_COLOR_##l);

template <int N> struct SwizzleNames;
template <> struct SwizzleNames<2> { __INGOT_SWIZZLES(__INGOT_PROPERTIES, __INGOT_DROP, __INGOT_DROP) };
template <> struct SwizzleNames<3> { __INGOT_SWIZZLES(__INGOT_PROPERTIES, __INGOT_KEEP, __INGOT_DROP) };
template <> struct SwizzleNames<4> { __INGOT_SWIZZLES(__INGOT_PROPERTIES, __INGOT_KEEP, __INGOT_KEEP) };

// A class of their own: to instantiate a use of an unnamed union, Clang loads every member of the class around it.
template <class T, int N> struct Fields;
template <class T> struct Fields<T, 2> { union { T x, r; }; union { T y, g; }; };
template <class T> struct Fields<T, 3> { union { T x, r; }; union { T y, g; }; union { T z, b; }; };
template <class T> struct Fields<T, 4> { union { T x, r; }; union { T y, g; }; union { T z, b; }; union { T w, a; }; };

constexpr bool allDiffer(const char* letters) {
    for (; *letters; ++letters)
        for (const char* other = letters + 1; *other; ++other)
            if (*letters == *other) return false;
    return true;
}

#define __INGOT_GET2(i, j, k, l) this->i, this->j
#define __INGOT_GET3(i, j, k, l) this->i, this->j, this->k
#define __INGOT_GET4(i, j, k, l) this->i, this->j, this->k, this->l
#define __INGOT_SET2(i, j, k, l) this->i = v.x, this->j = v.y
#define __INGOT_SET3(i, j, k, l) this->i = v.x, this->j = v.y, this->k = v.z
#define __INGOT_SET4(i, j, k, l) this->i = v.x, this->j = v.y, this->k = v.z, this->l = v.w
// Setters are &-qualified, so that a write to a temporary is an error and never a silent no-op.
#define __INGOT_ACCESSORS(name, length, ...) \
    constexpr vec<T, length> __get_##name() const __generic { \
        return vec<T, length>(__INGOT_GET##length(__VA_ARGS__)); \
    } \
    constexpr vec<T, length> __set_##name(vec<T, length> v) __generic & { \
        static_assert(sizeof(T) == 0 || allDiffer(#name), "a swizzle that repeats a component cannot be assigned to"); \
        __INGOT_SET##length(__VA_ARGS__); \
        return v; \
    }

template <class T, int N> struct Components;
template <class T> struct Components<T, 2> : Fields<T, 2>, SwizzleNames<2> {
    __INGOT_SWIZZLES(__INGOT_ACCESSORS, __INGOT_DROP, __INGOT_DROP)
};
template <class T> struct Components<T, 3> : Fields<T, 3>, SwizzleNames<3> {
    __INGOT_SWIZZLES(__INGOT_ACCESSORS, __INGOT_KEEP, __INGOT_DROP)
};
template <class T> struct Components<T, 4> : Fields<T, 4>, SwizzleNames<4> {
    __INGOT_SWIZZLES(__INGOT_ACCESSORS, __INGOT_KEEP, __INGOT_KEEP)
};
// clang-format on

}  // namespace __ingot
