#include "cli/target.h"

#include "library/devices.h"

namespace ingot::cli {

abi::Target parseTarget(const std::string& text) {
    constexpr std::string_view cpu = "cpu:";
    if (text.starts_with(cpu)) return {abi::Target::Kind::Cpu, text.substr(cpu.size())};
    if (text.starts_with("sm_")) return {abi::Target::Kind::Cuda, text};
    return library::openDevice(text)->info().target;
}

}  // namespace ingot::cli
