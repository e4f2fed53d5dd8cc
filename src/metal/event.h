#pragma once

#include "metal/object.h"
#include "runtime/event.h"

#include <memory>

namespace ingot::metal {

template <>
struct State<MTL::Fence> : DeviceObject {
    using DeviceObject::DeviceObject;
};

template <>
struct State<MTL::Event> : DeviceObject {
    using DeviceObject::DeviceObject;
    std::shared_ptr<runtime::Event> event = std::make_shared<runtime::Event>();
};

}  // namespace ingot::metal
