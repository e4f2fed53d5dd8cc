// --grid, --groups and --threadgroup.
#pragma once

#include "cli/command.h"
#include "runtime/geometry.h"

#include <cstdint>
#include <optional>
#include <string>

namespace ingot::cli {

class GridOptions {
public:
    void declare(Syntax& syntax);

    /// Fails if the options describe no dispatch. A threadgroup that is left to Ingot stays within `maxThreads`.
    [[nodiscard]] runtime::Geometry geometry(std::uint32_t maxThreads) const;

    /// The same, but `--threadgroup` alone stands for a large grid of whole threadgroups, and no option for nothing.
    [[nodiscard]] std::optional<runtime::Geometry> typicalGeometry(std::uint32_t maxThreads) const;

private:
    std::string grid_;
    std::string groups_;
    std::string threadgroup_;
};

}  // namespace ingot::cli
