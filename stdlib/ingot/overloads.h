// How a scalar function gets its other forms.
//
// Scalar forms are plain functions. One template takes vectors of one type. A last, variadic template takes what is
// left (vectors with scalars, packed vectors, bfloat, mixed scalars), converts the arguments to one type, and calls
// again. Being variadic, it loses to any overload that the user adds. Calls to the scalar forms never examine a vector
// class, which keeps overload resolution cheap.
#pragma once

#include "vector.h"

namespace __ingot {

// The type in which two arguments meet. There is none for vectors that differ, or for anything but numbers.
template <class A, class B>
auto meet(A a, B b) -> when<!__is_class(A) && !__is_class(B), decltype(+a * b)>;
template <class A>
auto meet(A a, A) -> when<__is_arithmetic(A), A>;
template <class T, int N, bool P, class B>
auto meet(vec<T, N, P>, B b) -> when<__is_convertible(B, source<T>), vec<T, N>>;
template <class A, class T, int N, bool P>
auto meet(A a, vec<T, N, P>) -> when<__is_convertible(A, source<T>), vec<T, N>>;
template <class T, int N, bool P, bool Q>
vec<T, N> meet(vec<T, N, P>, vec<T, N, Q>);

template <class T>
T valueOf();
template <class A, class B = A, class C = B>
using Met = decltype(meet(meet(valueOf<A>(), valueOf<B>()), valueOf<C>()));

template <class Void, class... A>
struct Meeting {};
template <class A>
struct Meeting<decltype(void(valueOf<Met<A>>())), A> {
    using type = Met<A>;
};
template <class A, class B>
struct Meeting<decltype(void(valueOf<Met<A, B>>())), A, B> {
    using type = Met<A, B>;
};
template <class A, class B, class C>
struct Meeting<decltype(void(valueOf<Met<A, B, C>>())), A, B, C> {
    using type = Met<A, B, C>;
};

// What a function of real numbers, or of any numbers, computes in when its arguments meet in T.
template <class T>
struct Domain {
    using Real = float;
    using Number = T;
};
template <>
struct Domain<half> {
    using Real = half;
    using Number = half;
};
template <>
struct Domain<bfloat> {
    using Real = float;
    using Number = float;
};
template <class T, int N>
struct Domain<vec<T, N>> {
    using Real = vec<T, N>;
    using Number = vec<T, N>;
};

template <class T, class... A>
using Converted = when<!(__is_same(T, A) && ...), T>;
template <class... A>
using Real = Converted<typename Domain<typename Meeting<void, A...>::type>::Real, A...>;
template <class... A>
using Number = Converted<typename Domain<typename Meeting<void, A...>::type>::Number, A...>;

template <class... A>
using Integer = Number<A...>;

// What the elements of a vector of T are computed in, if T belongs to the domain.
template <class T>
using RealElement = when<__is_floating_point(T), typename Domain<T>::Real>;
template <class T>
using NumberElement = typename Domain<T>::Number;
template <class T>
using IntegerElement = when<__is_integral(T), T>;

}  // namespace __ingot

// clang-format off
#define __INGOT_CALL1_AT(c, f) f(E(a.c))
#define __INGOT_CALL2_AT(c, f) f(E(a.c), E(b.c))
#define __INGOT_CALL3_AT(c, f) f(E(a.c), E(b.c), E(d.c))

// `domain` is Real, Integer or Number. R is the element type of the result, in terms of T.
#define __INGOT_CONVERTING(f, domain) \
    template <class... A, class C = ::__ingot::domain<A...>> \
    constexpr auto f(A... arguments) -> decltype((f)(C(arguments)...)) { return (f)(C(arguments)...); }
#define __INGOT_VECTOR_FORM1(R, f, domain) \
    template <class T, int N, class E = ::__ingot::domain##Element<T>> \
    constexpr vec<R, N> f(vec<T, N> a) { __INGOT_RETURN_EACH(R, __INGOT_CALL1_AT, f); }
#define __INGOT_VECTOR_FORM2(R, f, domain) \
    template <class T, int N, class E = ::__ingot::domain##Element<T>> \
    constexpr vec<R, N> f(vec<T, N> a, vec<T, N> b) { __INGOT_RETURN_EACH(R, __INGOT_CALL2_AT, f); }
#define __INGOT_VECTOR_FORM3(R, f, domain) \
    template <class T, int N, class E = ::__ingot::domain##Element<T>> \
    constexpr vec<R, N> f(vec<T, N> a, vec<T, N> b, vec<T, N> d) { __INGOT_RETURN_EACH(R, __INGOT_CALL3_AT, f); }

// Follows the scalar forms of f.
#define __INGOT_FORMS(R, f, arity, domain) \
    __INGOT_VECTOR_FORM##arity(R, f, domain) \
    __INGOT_CONVERTING(f, domain)

// Arithmetic between these two is done as written, whatever the maths mode of the user's source.
#define __INGOT_BEGIN_EXACT \
    _Pragma("float_control(push)") \
    _Pragma("float_control(precise, on)") \
    _Pragma("clang fp contract(off)")
#define __INGOT_END_EXACT _Pragma("float_control(pop)")
// clang-format on
