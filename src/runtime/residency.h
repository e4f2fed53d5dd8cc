// Puts a command list's buffers where its device's kernels can reach them, and hands back what they wrote.
#pragma once

#include "runtime/command_list.h"
#include "runtime/mirror.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace ingot::runtime {

class Residency {
public:
    explicit Residency(const CommandList& list) : list_(list) {}

    /// Light work may reach small memory in place: its own bytes always, and buffers if no earlier work is in flight.
    /// Returns whether it writes any there; then the queue must start nothing else until `release`.
    bool acquire(bool isLight, bool isAlone);
    void release();

    [[nodiscard]] std::uint64_t addressOf(const Location& location) const {
        if (location.use == Location::absolute) {
            return location.offset;
        }
        return (location.use == Location::inlined ? inlineAddress_ : addresses_[location.use]) + location.offset;
    }

private:
    struct Hold {
        Mirror* mirror;
        Mirror::Lease lease;
    };

    std::uint64_t hold(const Buffer& buffer, bool written, bool allowInPlace);

    const CommandList& list_;
    std::vector<std::uint64_t> addresses_;
    std::uint64_t inlineAddress_ = 0;
    std::shared_ptr<Buffer> inlineCopy_;
    std::vector<Hold> holds_;
};

}  // namespace ingot::runtime
