// A set of byte addresses, at one bit for each byte of the pages that it touches.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <unordered_map>

namespace ingot::check {

class ByteSet {
public:
    void insert(std::uint64_t first, std::uint64_t bytes) {
        forEachWord(first, bytes, [](std::uint64_t& word, std::uint64_t bits) { word |= bits; });
    }
    void erase(std::uint64_t first, std::uint64_t bytes) {
        forEachWord(first, bytes, [](std::uint64_t& word, std::uint64_t bits) { word &= ~bits; });
    }
    /// How many of the bytes are in the set.
    std::uint64_t count(std::uint64_t first, std::uint64_t bytes) {
        std::uint64_t found = 0;
        forEachWord(first, bytes, [&](std::uint64_t word, std::uint64_t bits) { found += std::popcount(word & bits); });
        return found;
    }
    /// Keeps the pages, for a set that will be filled in the same places again.
    void reset() {
        for (auto& [number, page] : pages_) page.fill(0);
    }

private:
    static constexpr std::uint64_t pageBytes = 4096;
    static constexpr std::uint64_t wordBits = 64;
    using Page = std::array<std::uint64_t, pageBytes / wordBits>;

    template <class Visit>
    void forEachWord(std::uint64_t address, std::uint64_t bytes, Visit visit) {
        while (bytes != 0) {
            if (address / pageBytes != lastNumber_) last_ = &pages_[lastNumber_ = address / pageBytes];
            const std::uint64_t taken = std::min(bytes, wordBits - (address % wordBits));
            visit((*last_)[address % pageBytes / wordBits], ~0ULL >> (wordBits - taken) << (address % wordBits));
            address += taken;
            bytes -= taken;
        }
    }

    std::unordered_map<std::uint64_t, Page> pages_;
    std::uint64_t lastNumber_ = ~0ULL;
    Page* last_ = nullptr;
};

}  // namespace ingot::check
