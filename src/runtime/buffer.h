// A range of memory that kernels can be given.
#pragma once

#include "runtime/device.h"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

namespace ingot::runtime {

class Memory;

enum class Storage : std::uint8_t { Shared, Private };

/// What Metal promises about a buffer, where Ingot itself promises more. Only the checker needs to know.
struct Promises {
    bool tracked = true;                 ///< Its hazards order one encoder after another.
    bool startsUnset = false;            ///< Its bytes mean nothing until a command writes them.
    std::atomic<bool> released = false;  ///< The program holds no reference to it.
};

/// Always held by `shared_ptr`: command lists keep their buffers until they have run.
class Buffer {
public:
    /// Zero-filled. These throw an out-of-memory error when the device has no room, and a usage error for length 0.
    static std::shared_ptr<Buffer> create(std::shared_ptr<Device> device, std::uint64_t length,
                                          Storage storage = Storage::Shared);
    static std::shared_ptr<Buffer> copyOf(std::shared_ptr<Device> device, std::span<const std::byte> bytes,
                                          Storage storage = Storage::Shared);
    /// Over the caller's memory, at any alignment. `release`, which may be empty, runs when the buffer is destroyed.
    static std::shared_ptr<Buffer> wrap(std::shared_ptr<Device> device, std::span<std::byte> bytes,
                                        std::function<void()> release = {});

    Buffer(std::shared_ptr<Memory> memory, std::uint64_t offset, std::uint64_t length);
    virtual ~Buffer();
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    [[nodiscard]] const std::shared_ptr<Device>& device() const;
    [[nodiscard]] Storage storage() const;
    [[nodiscard]] std::uint64_t length() const { return length_; }
    /// One stable pointer, or null for private storage. On a GPU, nothing crosses the bus until this is first called.
    [[nodiscard]] std::byte* contents() const;
    /// What a kernel's pointer to the first byte holds. It never changes.
    [[nodiscard]] std::uint64_t deviceAddress() const;

    [[nodiscard]] Promises& promises() { return promises_; }
    [[nodiscard]] Memory& memory() const { return *memory_; }
    [[nodiscard]] std::uint64_t offset() const { return offset_; }  ///< In `memory`, and so in its heap.

private:
    std::shared_ptr<Memory> memory_;
    std::uint64_t offset_;
    std::uint64_t length_;
    Promises promises_;
};

inline std::uint64_t allocatedBytes(const Device& device) {
    return device.allocatedBytes();
}

}  // namespace ingot::runtime
