// Runs instrumented CPU code on one thread, and shows an observer all that it does.
#pragma once

#include "runtime/observer.h"

namespace ingot::devices {

std::shared_ptr<runtime::Device> makeObservedDevice(std::shared_ptr<runtime::Observer> observer,
                                                    abi::Instrumentation instrumentation);

}  // namespace ingot::devices
