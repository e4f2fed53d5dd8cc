#include "abi/container.h"

namespace ingot::abi {
namespace {

constexpr std::size_t magicBytes = 8;
constexpr std::size_t headerBytes = magicBytes + sizeof(std::uint32_t) + sizeof(Digest) + sizeof(std::uint64_t);

bool isApples(std::string_view bytes) {
    // A library, a universal binary of several, and a wrapped `.air` file.
    return bytes.starts_with("MTLB") || bytes.starts_with("\xcb\xfe\xba\xbe") ||
           bytes.starts_with("\xca\xfe\xba\xbe") || bytes.starts_with("\xde\xc0\x17\x0b");
}

}  // namespace

std::string seal(const Format& format, std::string_view payload) {
    return std::string(format.magic) + encode(format.version, digestOf(payload), payload);
}

std::string_view unseal(const Format& format, std::string_view bytes, std::string_view name) {
    if (isApples(bytes)) {
        fail(ErrorKind::Unsupported, "'{}' was made by Apple's tools, whose binary format Ingot cannot read; {}", name,
             format.remedy);
    }
    if (!format.magic.starts_with(bytes.substr(0, magicBytes))) {
        fail(ErrorKind::Usage, "'{}' is not an Ingot {}, or its start is corrupt; {}", name, format.noun,
             format.remedy);
    }
    if (bytes.size() < headerBytes) {
        fail(ErrorKind::Usage, "'{}' is truncated: it has only {} bytes; {}", name, bytes.size(), format.remedy);
    }
    Decoder header(bytes.substr(magicBytes));
    const auto version = header.next<std::uint32_t>();
    if (version > format.version) {
        fail(ErrorKind::Unsupported,
             "'{}' is from a newer Ingot: its format is version {}, and this release reads up to {}; upgrade, or {}",
             name, version, format.version, format.remedy);
    }
    const auto digest = header.next<Digest>();
    const auto length = header.next<std::uint64_t>();
    const std::string_view payload = bytes.substr(headerBytes);
    const bool intact = digestOf(payload) == digest;
    if (payload.size() < length && !intact) {
        fail(ErrorKind::Usage, "'{}' is truncated: its last {} bytes are missing; {}", name, length - payload.size(),
             format.remedy);
    }
    if (version == 0 || payload.size() != length || !intact) {
        failAsCorrupt(format, name, "its contents do not match its header");
    }
    return payload;
}

void failAsCorrupt(const Format& format, std::string_view name, std::string_view reason) {
    fail(ErrorKind::Usage, "'{}' is corrupt: {}; {}", name, reason, format.remedy);
}

}  // namespace ingot::abi
