#include "support/pages.h"

#include "support/arithmetic.h"
#include "support/error.h"
#include "support/file.h"
#include "support/host.h"

#include <sys/mman.h>

namespace ingot {
namespace {

constexpr std::uint64_t guardBytes = 256 << 10;
constexpr std::uint64_t hugePageBytes = 2 << 20;

}  // namespace

std::byte* mapPages(std::uint64_t length, bool preferHugePages) {
    const bool huge = preferHugePages && length >= hugePageBytes;
    const std::uint64_t slack = huge ? hugePageBytes : 0;
    const std::uint64_t reserved = length + (2 * guardBytes) + slack;
    void* mapping = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping != MAP_FAILED) {
        const std::uint64_t first = addressOf(mapping);
        const std::uint64_t start = huge ? roundUp(first + guardBytes, hugePageBytes) : first + guardBytes;
        if (mprotect(pointerTo(start), length, PROT_READ | PROT_WRITE) == 0) {
            if (huge) {
                const std::uint64_t lead = start - guardBytes - first;
                munmap(mapping, lead);
                munmap(pointerTo(start + length + guardBytes), slack - lead);
                madvise(pointerTo(start), length, MADV_HUGEPAGE);
            }
            return pointerTo(start);
        }
        munmap(mapping, reserved);
    }
    fail(ErrorKind::OutOfMemory, "cannot allocate {} bytes: {}", length, systemError());
}

void unmapPages(std::byte* start, std::uint64_t length) {
    munmap(start - guardBytes, length + (2 * guardBytes));
}

Pages::Pages(std::uint64_t length) {
    length = roundUp(length, pageBytes());
    bytes_ = {mapPages(length, false), length};
}

Pages::~Pages() {
    if (bytes_.data() != nullptr) {
        unmapPages(bytes_.data(), bytes_.size());
    }
}

}  // namespace ingot
