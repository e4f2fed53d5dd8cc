// A fault that the checker found, as data.
#pragma once

#include "abi/events.h"

#include <array>
#include <functional>
#include <optional>
#include <string_view>

namespace ingot::check {

enum class Kind : std::uint8_t {
    DataRace,
    OutOfBounds,
    Misaligned,
    UninitializedRead,
    BarrierDivergence,
    IndexOverflow,
    MissingDispatchBarrier,
    Timeout,
    InactiveLane,
    ReleasedBuffer,
    NonFinite,
};

constexpr auto kindNames = std::to_array<std::string_view>(
    {"data-race", "out-of-bounds", "misaligned", "uninitialized-read", "barrier-divergence", "index-overflow",
     "missing-dispatch-barrier", "timeout", "inactive-lane", "released-buffer", "non-finite"});

constexpr std::string_view nameOf(Kind kind) {
    return kindNames[static_cast<std::size_t>(kind)];
}

/// Throws a usage error that lists the kinds.
Kind parseKind(std::string_view name);

enum class Severity : std::uint8_t { Warning, Error };

constexpr std::string_view nameOf(Severity severity) {
    return severity == Severity::Error ? "error" : "warning";
}

struct Location {
    std::vector<abi::Place> places;  ///< The line, then the calls that led to it. Never empty.
    std::string note;                ///< What happens there.
};

struct Finding {
    Kind kind = Kind::DataRace;
    Severity severity = Severity::Error;
    std::string message;
    std::string cause;  ///< One occurrence, with its threads and elements.
    std::string remedy;
    std::vector<Location> locations;
    std::string dispatch;  ///< The kernel, and the labels and debug groups around it.
    std::uint64_t count = 0;
};

/// One finding for each kind and set of lines, in the order in which they were first seen. The gravest stands for all.
std::vector<Finding> merge(std::vector<Finding> findings);

}  // namespace ingot::check
