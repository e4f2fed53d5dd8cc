// Memory straight from the kernel: zero, committed only when touched, and fenced by pages that fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace ingot {

/// `length` is a multiple of the page size. Throws an out-of-memory error.
std::byte* mapPages(std::uint64_t length, bool preferHugePages);
void unmapPages(std::byte* start, std::uint64_t length);

/// Owns such pages.
class Pages {
public:
    Pages() = default;
    explicit Pages(std::uint64_t length);
    Pages(Pages&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
    Pages& operator=(Pages&& other) noexcept {
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Pages();

    [[nodiscard]] std::byte* data() const { return bytes_.data(); }
    [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }

private:
    std::span<std::byte> bytes_;
};

template <class T = std::byte>
T* pointerTo(std::uint64_t address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline std::uint64_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uint64_t>(pointer);
}

}  // namespace ingot
