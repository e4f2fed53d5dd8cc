// uniform<T>: the author's promise that all threads hold one value. The back ends find that out for themselves.
#pragma once

#include "scalar.h"

namespace metal {

template <class T>
using uniform = T;

template <class T>
constexpr T make_uniform(T value) {
    return value;
}

}  // namespace metal
