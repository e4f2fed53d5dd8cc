#include "runtime/geometry.h"

#include "support/error.h"

#include <algorithm>
#include <limits>

namespace ingot::runtime {
namespace {

constexpr std::uint64_t maxExtent = std::numeric_limits<std::uint32_t>::max();
constexpr double maxThreads = 0x1p62;

std::string show(const Size& size) {
    return fmt::format("{} x {} x {}", size[0], size[1], size[2]);
}

abi::Extent narrow(const Size& size) {
    return {static_cast<std::uint32_t>(size[0]), static_cast<std::uint32_t>(size[1]),
            static_cast<std::uint32_t>(size[2])};
}

double product(const Size& size) {
    return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]);
}

void checkGroupSize(const Size& groupSize) {
    if (std::ranges::min(groupSize) == 0) {
        fail(ErrorKind::Usage, "a threadgroup of {} has no threads; each extent must be at least 1", show(groupSize));
    }
    if (product(groupSize) > abi::maxThreadsPerThreadgroup) {
        fail(ErrorKind::Usage, "a threadgroup of {} has {:.0f} threads, but the limit is {}; use a smaller threadgroup",
             show(groupSize), product(groupSize), abi::maxThreadsPerThreadgroup);
    }
}

}  // namespace

Geometry Geometry::ofThreads(const Size& threads, const Size& groupSize) {
    if (std::ranges::min(threads) == 0) {
        return {};
    }
    checkGroupSize(groupSize);
    if (std::ranges::max(threads) > maxExtent || product(threads) > maxThreads) {
        fail(ErrorKind::Usage, "a grid of {} threads is past the limit of {} along each axis and 2^62 in all",
             show(threads), maxExtent);
    }
    return {.threads = narrow(threads), .groupSize = narrow(groupSize)};
}

Geometry Geometry::ofGroups(const Size& groups, const Size& groupSize) {
    if (std::ranges::min(groups) == 0) {
        return {};
    }
    checkGroupSize(groupSize);
    if (std::ranges::max(groups) > maxExtent) {
        fail(ErrorKind::Usage, "a grid of {} threadgroups is past the limit of {} threads along each axis",
             show(groups), maxExtent);
    }
    return ofThreads({groups[0] * groupSize[0], groups[1] * groupSize[1], groups[2] * groupSize[2]}, groupSize);
}

abi::Extent Geometry::groups() const {
    return narrow({divideRoundingUp(threads[0], groupSize[0]), divideRoundingUp(threads[1], groupSize[1]),
                   divideRoundingUp(threads[2], groupSize[2])});
}

}  // namespace ingot::runtime
