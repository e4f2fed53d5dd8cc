// Learns which pages the host has written, system calls such as `read` included.
//
// It uses userfaultfd's asynchronous write protection and the PAGEMAP_SCAN ioctl, from Linux 6.7. Where those are
// missing or forbidden, every page counts as written every time.
#pragma once

#include <cstdint>
#include <vector>

namespace ingot::runtime {

struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    [[nodiscard]] std::uint64_t length() const { return end - begin; }
    bool operator==(const Range&) const = default;
};

class WriteTracker {
public:
    /// Starts with no page of `addresses` written. Pages that another tracker has are not tracked.
    explicit WriteTracker(Range addresses);
    ~WriteTracker();
    WriteTracker(const WriteTracker&) = delete;
    WriteTracker& operator=(const WriteTracker&) = delete;

    [[nodiscard]] bool isTracking() const { return tracking_; }

    /// The whole pages around `addresses` that were written since they were last taken, in order.
    std::vector<Range> takeWritten(Range addresses);

private:
    Range pages_;
    bool tracking_ = false;
};

}  // namespace ingot::runtime
