// One allocation that many buffers are cut from, with no call to the system and no zeroing.
#pragma once

#include "runtime/buffer.h"

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

namespace ingot::runtime {

class Heap : public std::enable_shared_from_this<Heap> {
public:
    /// Of every buffer's offset, and of the room that it takes.
    static constexpr std::uint64_t alignment = 256;

    static std::shared_ptr<Heap> create(std::shared_ptr<Device> device, std::uint64_t size, Storage storage);
    explicit Heap(std::shared_ptr<Memory> memory);

    /// In an automatic heap. Null when no free run is long enough.
    std::shared_ptr<Buffer> allocate(std::uint64_t length);
    /// In a placement heap, where buffers that overlap share their bytes. Throws if it is misaligned or does not fit.
    std::shared_ptr<Buffer> place(std::uint64_t offset, std::uint64_t length);
    /// Lets later allocations reuse the bytes of one of this heap's buffers, which stays valid.
    void makeAliasable(Buffer& buffer);

    [[nodiscard]] std::uint64_t size() const { return whole_->length(); }
    [[nodiscard]] std::uint64_t usedSize() const;
    [[nodiscard]] std::uint64_t maxAvailableSize(std::uint64_t alignment) const;
    /// For `CommandList::use`, as `useHeap` needs.
    [[nodiscard]] const std::shared_ptr<Buffer>& whole() const { return whole_; }

private:
    class Part;

    void giveBack(std::uint64_t offset, std::uint64_t size);

    std::shared_ptr<Memory> memory_;
    std::shared_ptr<Buffer> whole_;
    mutable std::mutex mutex_;
    std::map<std::uint64_t, std::uint64_t> freeByOffset_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> freeBySize_;
    std::uint64_t used_ = 0;
};

}  // namespace ingot::runtime
