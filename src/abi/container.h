// The wrapping of every stored file: 8 bytes that say what it is, a 32-bit version, the payload's digest and length,
// and the payload.
#pragma once

#include "abi/encoding.h"
#include "support/error.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace ingot::abi {

struct Format {
    std::string_view magic;
    std::uint32_t version;
    std::string_view noun;
    std::string_view remedy;
};

/// Holds a vector of `Unit`.
constexpr Format libraryFormat{"INGOTLIB", 1, "library", "rebuild it from its source with `ingot compile`"};
/// Holds a map from `Digest` to encoded `KernelTraits` or `Code`. Its version also covers the calling convention.
constexpr Format archiveFormat{"INGOTARC", 1, "binary archive", "make the archive again"};
constexpr Format cacheFormat{"INGOTCCH", 1, "cache entry", "delete it"};

std::string seal(const Format& format, std::string_view payload);

/// Throws an error that says whether the file is of another kind, made by Apple's tools, newer, truncated or corrupt.
std::string_view unseal(const Format& format, std::string_view bytes, std::string_view name);

[[noreturn]] void failAsCorrupt(const Format& format, std::string_view name, std::string_view reason);

template <class T>
T unsealAs(const Format& format, std::string_view bytes, std::string_view name) {
    const std::string_view payload = unseal(format, bytes, name);
    try {
        return decode<T>(payload);
    } catch (const Error& error) {
        failAsCorrupt(format, name, error.what());
    }
}

}  // namespace ingot::abi
