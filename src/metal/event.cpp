// Fences and events.
#include "metal/event.h"

#include "metal/call.h"
#include "metal/device.h"
#include "metal/foundation.h"

namespace ingot::metal {

template <>
struct State<MTL::SharedEvent> : State<MTL::Event> {
    State() : State<MTL::Event>(nullptr) {}
};

template <>
struct State<MTL::SharedEventListener> : Object {};

}  // namespace ingot::metal

using namespace ingot::metal;

namespace MTL {

Fence* Device::newFence() {
    return call(this, [&](auto&) { return make<Fence>(this); });
}

Event* Device::newEvent() {
    return call(this, [&](auto&) { return make<Event>(this); });
}

SharedEvent* Device::newSharedEvent() {
    return call(this, [](auto&) { return make<SharedEvent>(); });
}

Device* Fence::device() const { return get(this, &DeviceObject::device); }
NS::String* Fence::label() const { return get(this, &DeviceObject::label); }
void Fence::setLabel(const NS::String* label) { set(this, &DeviceObject::label, hold(label)); }

Device* Event::device() const { return get(this, &DeviceObject::device); }
NS::String* Event::label() const { return get(this, &DeviceObject::label); }
void Event::setLabel(const NS::String* label) { set(this, &DeviceObject::label, hold(label)); }

SharedEventListener* SharedEventListener::alloc() { return make<SharedEventListener>(); }

SharedEventListener* SharedEventListener::sharedListener() {
    static SharedEventListener* const listener = immortal(alloc());
    return listener;
}

std::uint64_t SharedEvent::signaledValue() const {
    return call(this, [](auto& self) { return self.event->value(); });
}

void SharedEvent::setSignaledValue(std::uint64_t value) {
    call(this, [&](auto& self) { self.event->signal(value); });
}

bool SharedEvent::waitUntilSignaledValue(std::uint64_t value, std::uint64_t milliseconds) {
    return call(this, [&](auto& self) { return self.event->wait(value, static_cast<double>(milliseconds) / 1000); });
}

void SharedEvent::notifyListener(const SharedEventListener* /*listener*/, std::uint64_t value,
                                 const SharedEventNotificationFunction& function) {
    call(this, [&](auto& self) {
        if (!function) return;
        self.event->notify(value, [event = hold(this), function](std::uint64_t reached) {
            const auto pool = openPool();
            function(event.get(), reached);
        });
    });
}

}  // namespace MTL
