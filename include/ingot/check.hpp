// The checker, from inside a program. docs/check.md describes what it finds.
#pragma once

#include "../Metal/Metal.hpp"

#include <string>
#include <vector>

namespace ingot::checking {

struct Location {
    std::string file;
    unsigned line;
};

struct Finding {
    std::string kind;  ///< Such as `data-race`.
    bool isError;      ///< Otherwise it is a warning.
    std::vector<Location> locations;
    std::string report;  ///< The whole text, as `ingot check` prints it.
};

/// A device that runs on the CPU and checks every dispatch. It is always the same one.
MTL::Device* device();

/// What that device has found since the last call. Wait for the command buffers first.
std::vector<Finding> takeFindings();

/// Declares that kernels may use only the first `length` bytes of what is bound at `index`, until it is bound again.
/// For a buffer that holds many tensors. Other devices ignore it.
void setBufferExtent(MTL::ComputeCommandEncoder* encoder, NS::UInteger length, NS::UInteger index);

}  // namespace ingot::checking
