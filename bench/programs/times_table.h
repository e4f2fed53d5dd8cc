// What the three times-table programs and their benchmarks agree on.
#pragma once

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string>

namespace ingot::bench {

constexpr std::uint32_t tableRows = 30000;
constexpr std::uint32_t tableColumns = 4000;
constexpr std::uint32_t tableCells = tableRows * tableColumns;

inline std::uint64_t tableChecksum(const float* table) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < tableCells; ++i) sum += static_cast<std::int32_t>(table[i]);
    return sum;
}

/// `field` is `VmRSS:` for now, or `VmHWM:` for the peak.
inline double residentBytes(const std::string& field) {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != field;) {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024;
}

inline void printTableResult(const float* table) {
    const auto checksum = static_cast<unsigned long long>(tableChecksum(table));
    std::printf("%llu %.0f\n", checksum, residentBytes("VmHWM:"));
}

}  // namespace ingot::bench
