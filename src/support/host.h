// Facts about the machine that this process runs on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ingot {

std::uint64_t pageBytes();
std::uint64_t physicalMemoryBytes();
/// The cores that this process may use, by its affinity and its control group's quota.
unsigned usableCores();

std::string processorName();
/// Equal on two machines only if code that is generated for one runs on the other.
const std::string& processorIdentity();
/// The generic LLVM processors whose code runs here, best first.
std::vector<std::string> genericProcessors();

}  // namespace ingot
