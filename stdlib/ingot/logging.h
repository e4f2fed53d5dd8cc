// os_log and assert. As in Metal with logging and assertions off, which is its default, they compile to nothing.
#pragma once

#include "scalar.h"

#define assert(...) ((void)0)

namespace metal {

// clang-format off
#define __INGOT_LOG_LEVEL(name) \
    template <class Format, class... A> void name(Format, A...) const __generic {}

struct os_log {
    template <class Subsystem, class Category>
    constexpr os_log(Subsystem, Category) __generic {}

    __INGOT_LOG_LEVEL(log) __INGOT_LOG_LEVEL(log_debug) __INGOT_LOG_LEVEL(log_info)
    __INGOT_LOG_LEVEL(log_error) __INGOT_LOG_LEVEL(log_fault)
};
// clang-format on

constexpr constant os_log os_log_default("", "");

}  // namespace metal
