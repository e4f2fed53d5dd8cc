// Xcode's frame capture. Programs set it up in case it is wanted, so its objects exist, but no capture can start.
#include "metal/call.h"

namespace ingot::metal {

template <>
struct State<MTL::CaptureScope> : DeviceObject {
    State(const MTL::Device* owner, const MTL::CommandQueue* of)
        : DeviceObject(const_cast<MTL::Device*>(owner)), queue(hold(of)) {}
    Ref<MTL::CommandQueue> queue;
};

template <>
struct State<MTL::CaptureDescriptor> : Descriptor<MTL::CaptureDescriptor> {
    Ref<NS::Object> object;
    MTL::CaptureDestination destination = MTL::CaptureDestinationDeveloperTools;
    Ref<NS::URL> url;
};

template <>
struct State<MTL::CaptureManager> : Object {
    Ref<MTL::CaptureScope> defaultScope;
};

}  // namespace ingot::metal

using namespace ingot::metal;

namespace MTL {

using Fields = State<CaptureDescriptor>;

const NS::ErrorDomain CaptureErrorDomain = NS::MakeConstantString("MTLCaptureError");

Device* CaptureScope::device() const { return get(this, &DeviceObject::device); }
CommandQueue* CaptureScope::commandQueue() const { return get(this, &State<CaptureScope>::queue); }
NS::String* CaptureScope::label() const { return get(this, &DeviceObject::label); }
void CaptureScope::setLabel(const NS::String* label) { set(this, &DeviceObject::label, hold(label)); }

CaptureDescriptor* CaptureDescriptor::alloc() { return make<CaptureDescriptor>(); }
NS::Object* CaptureDescriptor::captureObject() const { return get(this, &Fields::object); }
void CaptureDescriptor::setCaptureObject(NS::Object* object) { set(this, &Fields::object, hold(object)); }
CaptureDestination CaptureDescriptor::destination() const { return get(this, &Fields::destination); }
void CaptureDescriptor::setDestination(CaptureDestination destination) { set(this, &Fields::destination, destination); }
NS::URL* CaptureDescriptor::outputURL() const { return get(this, &Fields::url); }
void CaptureDescriptor::setOutputURL(const NS::URL* url) { set(this, &Fields::url, hold(url)); }

CaptureManager* CaptureManager::sharedCaptureManager() {
    static CaptureManager* const manager = immortal(make<CaptureManager>());
    return manager;
}

bool CaptureManager::startCapture(const CaptureDescriptor* /*descriptor*/, NS::Error** error) {
    const auto codeOf = [](ingot::ErrorKind) -> NS::Integer { return CaptureErrorNotSupported; };
    return call(this, {error, CaptureErrorDomain, codeOf},
                [](auto&) -> bool { fail(ingot::ErrorKind::Unsupported, "GPU trace capture is not supported"); });
}

CaptureScope* CaptureManager::newCaptureScope(const Device* device) {
    return call(this, [&](auto&) { return make<CaptureScope>(device, nullptr); });
}

CaptureScope* CaptureManager::newCaptureScope(const CommandQueue* queue) {
    return call(this, [&](auto&) { return make<CaptureScope>(queue->device(), queue); });
}

CaptureScope* CaptureManager::defaultCaptureScope() const { return get(this, &State<CaptureManager>::defaultScope); }

void CaptureManager::setDefaultCaptureScope(const CaptureScope* scope) {
    set(this, &State<CaptureManager>::defaultScope, hold(scope));
}

}  // namespace MTL
