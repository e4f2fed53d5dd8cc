// Barriers and fences. Each orders all memory, whatever its flags ask for.
#pragma once

#include "intrinsics.h"
#include "scalar.h"

#define __METAL_MEMORY_SCOPE_SYSTEM__ 3

// A namespace of its own keeps the operators out of sight; matrix.h says why that matters.
namespace __ingot::flags {

enum class mem_flags {
    mem_none = 0,
    mem_device = 1,
    mem_threadgroup = 2,
    mem_texture = 4,
    mem_threadgroup_imageblock = 8,
    mem_object_data = 16,
};

constexpr mem_flags operator|(mem_flags a, mem_flags b) {
    return mem_flags(int(a) | int(b));
}
constexpr mem_flags operator&(mem_flags a, mem_flags b) {
    return mem_flags(int(a) & int(b));
}
constexpr mem_flags operator^(mem_flags a, mem_flags b) {
    return mem_flags(int(a) ^ int(b));
}
constexpr thread mem_flags& operator|=(thread mem_flags& a, mem_flags b) {
    return a = a | b;
}

}  // namespace __ingot::flags

namespace metal {

using __ingot::flags::mem_flags;

enum memory_order : int {
    memory_order_relaxed = __ATOMIC_RELAXED,
    memory_order_acquire = __ATOMIC_ACQUIRE,
    memory_order_release = __ATOMIC_RELEASE,
    memory_order_acq_rel = __ATOMIC_ACQ_REL,
    memory_order_seq_cst = __ATOMIC_SEQ_CST,
};

enum thread_scope : int {
    thread_scope_thread = 0,
    thread_scope_threadgroup = 1,
    thread_scope_device = 2,
    thread_scope_simdgroup = 4,
};

inline void threadgroup_barrier(mem_flags flags) {
    __ingot_barrier(unsigned(flags));
}

inline void simdgroup_barrier(mem_flags flags) {
    __ingot_simd_barrier(unsigned(flags));
}

inline void atomic_thread_fence(mem_flags, memory_order order, thread_scope = thread_scope_device) {
    if (order != memory_order_relaxed) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

}  // namespace metal

// Kernels call these unqualified with no using-directive, since in Metal their argument's type leads to them.
namespace __ingot::flags {
using metal::simdgroup_barrier, metal::threadgroup_barrier;
}
