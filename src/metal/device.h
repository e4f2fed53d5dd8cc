#pragma once

#include "metal/object.h"
#include "runtime/device.h"

#include <memory>

namespace ingot::metal {

template <>
struct State<MTL::Device> : Object {
    explicit State(std::shared_ptr<runtime::Device> wrapped);
    [[nodiscard]] std::string describe() const override { return device->info().name; }

    std::shared_ptr<runtime::Device> device;
    Ref<NS::String> name;
};

/// Always the same immortal object for one device.
MTL::Device* handleFor(const std::shared_ptr<runtime::Device>& device);

inline const std::shared_ptr<runtime::Device>& runtimeOf(const MTL::Device* device) { return stateOf(device)->device; }

/// Throws unless `object` was made by `device`.
void checkSameDevice(const DeviceObject& object, std::string_view what, const MTL::Device* device);

}  // namespace ingot::metal
