// Runs a random kernel on a device, and compares what it leaves with what the evaluator says.
#pragma once

#include "random_kernels/generator/program.h"
#include "runtime/device.h"

#include <memory>
#include <optional>

namespace ingot::random_kernels {

struct Failure {
    std::string kind;  ///< Equal for failures that probably have one cause.
    std::string details;
};

std::optional<Failure> compareOn(const std::shared_ptr<runtime::Device>& device, const Program& program);

}  // namespace ingot::random_kernels
