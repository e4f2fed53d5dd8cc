// What instrumented CPU code tells its observer, one SIMD-group at a time.
//
// Such code never touches memory through a pointer of its own. Each pointer carries, in its top bits, the site that
// declared its object; the observer checks it, and copies to or from a scratch area.
#pragma once

#include "abi/dispatch.h"

#include <cstdint>
#include <string>
#include <vector>

namespace ingot::abi {

constexpr unsigned objectTagShift = 48;
constexpr std::uint64_t addressMask = (1ULL << objectTagShift) - 1;

enum class Space : std::uint8_t { Thread, Device, Constant, Threadgroup };

/// As `mem_flags`.
enum MemoryFlags : std::uint8_t { DeviceMemory = 1, ThreadgroupMemory = 2 };

/// Each lane gives two operands, `a` and `b`, and gets `a` back.
enum class SiteKind : std::uint8_t {
    Declare,  ///< `a` is an object's address, and becomes its tagged pointer.
    Adopt,    ///< `a` is a pointer that was read from memory, and gets the tag of the object that it points into.
    Forget,   ///< The private object at `a` has no value yet.

    Load,   ///< From `a` to the scratch area at `b`.
    Store,  ///< To `a` from `b`.
    /// `a` becomes the address that the code is to use.
    AtomicLoad,
    AtomicStore,
    AtomicUpdate,

    BarrierArrival,  ///< `a` holds the flags, in these three.
    BarrierRelease,
    SimdBarrier,
    Fence,
    Iteration,  ///< Of a loop, or a call of a function that was not inlined.

    /// Only the lanes concerned take part in these. Where a value is blamed, `a` is its origin's site plus one.
    SkippedBarrier,
    UnsetValue,
    PrivateOverrun,
    OverflowedIndex,
    InactiveValue,
    NonFinite,

    /// Origins, which are never events.
    Arithmetic,
    Narrowing,
    Shuffle,
};

constexpr bool isAccess(SiteKind kind) {
    return kind >= SiteKind::Load && kind <= SiteKind::AtomicUpdate;
}

struct Place {
    std::string file;
    std::string function;
    std::string text;  ///< Of the line.
    std::uint32_t line = 0;
    std::uint32_t column = 0;
};

struct Object {
    std::string name;
    std::int32_t argument = -1;  ///< Its position, if it is bound by the host. Then the host knows the rest.
    Space space = Space::Thread;
    std::uint32_t elementBytes = 1;
    bool isOnStack = false;  ///< A variable of a function that was not inlined, so each call in progress has one.
};

struct Site {
    SiteKind kind = SiteKind::Load;
    std::vector<Place> places;  ///< The line itself, then the calls that led to it.
    std::uint64_t bytes = 0;    ///< Accessed or declared. For a narrowing, the size of its result.
    std::uint32_t alignment = 1;
    /// A load of a whole struct or vector, which may hold padding and members that nobody set or will use.
    bool isCopy = false;
    /// The sides of branches that enclose it, as twice the branch's number plus the side. A thread takes only one side.
    std::vector<std::uint32_t> arms;
    Object object;
};

/// A variable that the code exports, and the device sets before running it.
struct EventSink {
    void (*deliver)(void* context, std::uint32_t site, std::uint32_t simdgroup, std::uint32_t mask, std::uint64_t* a,
                    const std::uint64_t* b);
    void* context;
};

constexpr const char* eventSinkName = "ingot_sink";
/// Exported too: a 64-bit length, then a `std::vector<Site>` as `abi::encode` writes it.
constexpr const char* siteTableName = "ingot_sites";

}  // namespace ingot::abi
