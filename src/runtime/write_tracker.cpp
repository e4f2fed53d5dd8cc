#include "runtime/write_tracker.h"

#include "support/arithmetic.h"
#include "support/file.h"
#include "support/host.h"
#include "support/pages.h"
#include "support/process.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <map>
#include <mutex>
#include <span>

namespace ingot::runtime {
namespace {

// The kernel's interface, for systems whose headers are older than it.
constexpr std::uint64_t featureProtectUnpopulated = 1 << 13;
constexpr std::uint64_t featureAsyncProtection = 1 << 15;
constexpr std::uint64_t scanProtectsMatches = 1 << 0;
constexpr std::uint64_t scanRequiresAsyncProtection = 1 << 1;
constexpr std::uint64_t pageIsWritten = 1 << 1;

struct ScanRegion {
    std::uint64_t begin, end, categories;
};
struct ScanRequest {
    std::uint64_t size, flags, begin, end, walkEnd, regions, regionCount, maxPages;
    std::uint64_t invertedCategories, requiredCategories, anyCategories, returnedCategories;
};
constexpr unsigned long pagemapScan = _IOWR('f', 16, ScanRequest);

struct Tracking {
    Tracking() : faults(static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY))) {
        uffdio_api api{.api = UFFD_API, .features = featureAsyncProtection | featureProtectUnpopulated, .ioctls = 0};
        if (faults && ioctl(faults.get(), UFFDIO_API, &api) == 0) {
            pagemap = FileDescriptor(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
        }
    }

    FileDescriptor faults;
    FileDescriptor pagemap;
    std::mutex mutex;
    std::map<std::uint64_t, std::uint64_t> beginByEnd;
};

Range pagesAround(Range addresses) {
    return {.begin = roundDown(addresses.begin, pageBytes()), .end = roundUp(addresses.end, pageBytes())};
}

}  // namespace

WriteTracker::WriteTracker(Range addresses) : pages_(pagesAround(addresses)) {
    auto& shared = perProcess<Tracking>();
    const std::scoped_lock lock(shared.mutex);
    const auto next = shared.beginByEnd.upper_bound(pages_.begin);
    if (!shared.pagemap || (next != shared.beginByEnd.end() && next->second < pages_.end)) {
        return;
    }
    const uffdio_range range{.start = pages_.begin, .len = pages_.length()};
    uffdio_register registration{.range = range, .mode = UFFDIO_REGISTER_MODE_WP, .ioctls = 0};
    if (ioctl(shared.faults.get(), UFFDIO_REGISTER, &registration) == 0) {
        shared.beginByEnd.emplace(pages_.end, pages_.begin);
        tracking_ = true;
        takeWritten(pages_);
    }
}

WriteTracker::~WriteTracker() {
    if (tracking_) {
        auto& shared = perProcess<Tracking>();
        const std::scoped_lock lock(shared.mutex);
        uffdio_range range{.start = pages_.begin, .len = pages_.length()};
        ioctl(shared.faults.get(), UFFDIO_UNREGISTER, &range);
        shared.beginByEnd.erase(pages_.end);
    }
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the kernel's record.
std::vector<Range> WriteTracker::takeWritten(Range addresses) {
    const Range pages = pagesAround(addresses);
    if (!tracking_) {
        return {pages};
    }
    std::vector<Range> written;
    std::array<ScanRegion, 256> regions{};
    ScanRequest request{.size = sizeof request,
                        .flags = scanProtectsMatches | scanRequiresAsyncProtection,
                        .begin = pages.begin,
                        .end = pages.end,
                        .regions = addressOf(regions.data()),
                        .regionCount = regions.size(),
                        .requiredCategories = pageIsWritten,
                        .returnedCategories = pageIsWritten};
    while (request.begin < pages.end) {
        const int count = ioctl(perProcess<Tracking>().pagemap.get(), pagemapScan, &request);
        if (count < 0) {
            return {pages};
        }
        for (const ScanRegion& region : std::span(regions).first(count)) {
            written.push_back({.begin = region.begin, .end = region.end});
        }
        request.begin = request.walkEnd;
    }
    return written;
}

}  // namespace ingot::runtime
