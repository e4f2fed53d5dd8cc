// Where a program gets its first object.
#include "library/devices.h"
#include "metal/call.h"
#include "metal/device.h"
#include "metal/foundation.h"

namespace library = ingot::library;
namespace metal = ingot::metal;

MTL::Device* MTL::CreateSystemDefaultDevice() {
    try {
        return metal::handleFor(library::defaultDevice());
    } catch (const std::exception& error) {
        metal::printError(error.what());
        return nullptr;
    }
}

NS::Array* MTL::CopyAllDevices() {
    metal::Objects devices;
    Device* first = CreateSystemDefaultDevice();
    if (first != nullptr) devices.emplace_back(metal::hold(first));
    for (const library::DeviceEntry& entry : library::listDevices()) {
        Device* device = entry.device ? metal::handleFor(entry.device) : nullptr;
        if (device != nullptr && device != first) devices.emplace_back(metal::hold(device));
    }
    return metal::newArray(std::move(devices));
}

// NOLINTBEGIN(readability-identifier-naming): Metal's own names.
MTL::Device* MTLCreateSystemDefaultDevice() {
    return MTL::CreateSystemDefaultDevice();
}

NS::Array* MTLCopyAllDevices() {
    return MTL::CopyAllDevices();
}
// NOLINTEND(readability-identifier-naming)
