#pragma once

#include "runtime/device.h"

#include <memory>

namespace ingot::devices {

/// Runs scalar kernels one thread at a time, always in the same order.
std::shared_ptr<runtime::Device> makeReferenceDevice();

}  // namespace ingot::devices
