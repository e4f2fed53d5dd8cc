#pragma once

#include "runtime/device.h"

#include <memory>

namespace ingot::devices {

/// Runs vectorised kernels on `INGOT_CPU_THREADS` threads, by default one for each core that the process may use.
std::shared_ptr<runtime::Device> makeCpuDevice();

}  // namespace ingot::devices
