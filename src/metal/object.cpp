// NS::Object and NS::AutoreleasePool.
#include "metal/call.h"
#include "metal/foundation.h"

#include <vector>

namespace ingot::metal {
namespace {

thread_local State<NS::AutoreleasePool>* innermostPool = nullptr;

}  // namespace

template <>
struct State<NS::AutoreleasePool> : Object {
    void open() {
        if (!isOpen) outer = std::exchange(innermostPool, this);
        isOpen = true;
    }

    void destroy() override {
        if (isOpen && !belongsToThisThread()) {
            printError("an NS::AutoreleasePool was released on another thread than its own; its objects are kept");
            return;
        }
        while (isOpen && innermostPool != this) innermostPool->destroy();
        // Releasing an object may autorelease others.
        while (!objects.empty()) {
            NS::Object* last = objects.back();
            objects.pop_back();
            last->release();
        }
        if (isOpen) innermostPool = outer;
        delete this;
    }

    [[nodiscard]] bool belongsToThisThread() const {
        const State* pool = innermostPool;
        while (pool != nullptr && pool != this) pool = pool->outer;
        return pool == this;
    }

    bool isOpen = false;
    State* outer = nullptr;
    std::vector<NS::Object*> objects;
};

std::string Object::describe() const {
    return fmt::format("<{}{}{}>", static_cast<const void*>(this), labelText().empty() ? "" : " ", labelText());
}

void Object::report(const Error& error) { printError(error.what()); }

std::string_view DeviceObject::labelText() const { return textOf(label.get()); }

Ref<NS::AutoreleasePool> openPool() { return NS::TransferPtr(NS::AutoreleasePool::alloc()->init()); }

}  // namespace ingot::metal

using namespace ingot::metal;

NS::Object* NS::Object::retain() {
    call(this, [](auto& self) { self.references.fetch_add(1, std::memory_order_relaxed); });
    return this;
}

void NS::Object::release() {
    auto* self = stateOf(this);
    if (self != nullptr && self->references.fetch_sub(1, std::memory_order_acq_rel) == 1) self->destroy();
}

NS::Object* NS::Object::autorelease() {
    handleOf(innermostPool)->addObject(this);
    return this;
}

NS::UInteger NS::Object::retainCount() const {
    return call(this, [](auto& self) { return self.references.load(); });
}

NS::UInteger NS::Object::hash() const {
    return call(this, [](auto& self) { return self.hash(); });
}

bool NS::Object::isEqual(const Object* other) const {
    return call(this, [&](auto& self) { return other != nullptr && self.equals(*stateOf(other)); });
}

NS::String* NS::Object::description() const {
    return call(this, [](auto& self) { return newString(self.describe())->autorelease(); });
}

NS::Object* NS::Object::copyObject() const {
    return call(this, [](auto& self) { return handleOf(self.copy()); });
}

NS::AutoreleasePool* NS::AutoreleasePool::alloc() { return make<AutoreleasePool>(); }

NS::AutoreleasePool* NS::AutoreleasePool::init() {
    call(this, [](auto& self) { self.open(); });
    return this;
}

void NS::AutoreleasePool::addObject(Object* object) {
    call(this, [&](auto& self) { self.objects.push_back(object); });
}
