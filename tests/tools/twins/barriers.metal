#include "twin.h"

TWIN(one_in_each_branch) {
    if (mended || t < 32) BARRIER(mem_none);  // error: barrier-divergence
    else BARRIER(mem_threadgroup);
}

TWIN(half_a_simdgroup) {
    if (mended || t % 2 == 0) BARRIER(mem_none);  // error: barrier-divergence
    BARRIER(mem_none);
}

TWIN(skipped_with_no_barrier_after) {
    if (mended || t < 32) BARRIER(mem_none);  // error: barrier-divergence
    out[i] = 1;
}

TWIN(skipped_by_lanes_with_no_barrier_after) {
    if (mended || lane != 3) BARRIER(mem_none);  // error: barrier-divergence
    out[i] = 1;
}

TWIN(unequal_trip_counts) {
    for (uint k = t; k < (mended ? 128 : 100); k += 64) BARRIER(mem_none);  // error: barrier-divergence
    out[i] = 1;
}

TWIN(inside_the_guard_of_a_reduction) {
    for (uint step = 32; step > 0; step /= 2) {
        if (mended || t < step) BARRIER(mem_threadgroup);  // error: barrier-divergence
    }
    if (t == 0) out[group] = 1;
}

TWIN(returned_threads_are_not_waited_for) {
    BARRIER(mem_none);
    if (t >= 40) {
        out[i] = 0;
        return;
    }
    BARRIER(mem_none);
    out[i] = 1;
}

TWIN(threads_return_from_a_loop) {
    for (uint k = 0; k < 4; ++k) {
        if (t / 16 == k + 1) {
            out[i] = k;
            return;
        }
        BARRIER(mem_none);
    }
    out[i] = 9;
}

TWIN(whole_threadgroups_differ) {
    for (uint k = 0; k < group * 3; ++k) BARRIER(mem_none);
    if (group == 0) BARRIER(mem_none);
    out[i] = 1;
}
