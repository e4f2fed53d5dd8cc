#pragma once

#include "support/clock.h"

namespace ingot {

/// Polls for a while, which is far quicker than sleeping when `ready` is about to hold. Returns whether it did.
template <class Predicate>
bool spinUntil(double seconds, Predicate ready) {
    const double deadline = hostSeconds() + seconds;
    while (!ready()) {
        if (hostSeconds() > deadline) {
            return false;
        }
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    return true;
}

}  // namespace ingot
