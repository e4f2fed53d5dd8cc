// A twin has the findings that its comments name, and none at all when `mended` is true. A kernel without such comments
// is a correct idiom. Each runs as two threadgroups of 64, with 256 zeros in `out`, and 0 to 255 in `in`.
#include <metal_stdlib>
using namespace metal;

constant bool mended [[function_constant(0)]];

#define TWIN(name)                                                                                     \
    kernel void name(device uint* out [[buffer(0)]], const device uint* in [[buffer(1)]],              \
                     threadgroup uint* bound64 [[threadgroup(0)]], uint i [[thread_position_in_grid]], \
                     uint t [[thread_index_in_threadgroup]], uint lane [[thread_index_in_simdgroup]],  \
                     uint group [[threadgroup_position_in_grid]])

#define BARRIER(flags) threadgroup_barrier(mem_flags::flags)
#define ATOMIC(element) ((device atomic_uint*)&element)
constant constexpr auto relaxed = memory_order_relaxed;
