#include "metal/residency_set.h"

#include "metal/call.h"
#include "metal/device.h"
#include "metal/foundation.h"
#include "metal/resource.h"

#include <mutex>
#include <unordered_map>

namespace ingot::metal {

template <>
struct State<MTL::ResidencySetDescriptor> : Descriptor<MTL::ResidencySetDescriptor> {
    Ref<NS::String> label;
    NS::UInteger initialCapacity = 0;
};

template <>
struct State<MTL::ResidencySet> : DeviceObject {
    using DeviceObject::DeviceObject;

    std::unordered_map<const MTL::Allocation*, Ref<MTL::Allocation>> allocations;

    // Programs commit after every change, so a commit applies only the changes. Queues read from any thread.
    std::vector<const MTL::Allocation*> changed;
    std::mutex committedMutex;
    std::unordered_map<const MTL::Allocation*, std::shared_ptr<runtime::Buffer>> committed;
};

void useResidencySet(const MTL::ResidencySet* set, runtime::CommandList& commands) {
    const std::scoped_lock lock(stateOf(set)->committedMutex);
    for (const auto& [allocation, memory] : stateOf(set)->committed) commands.use(memory);
}

Ref<MTL::ResidencySet> holdResidencySet(const MTL::ResidencySet* set, const MTL::Device* device) {
    checkSameDevice(required(set, "residency set"), "residency set", device);
    return hold(set);
}

}  // namespace ingot::metal

using namespace ingot::metal;

namespace MTL {

using Fields = State<ResidencySetDescriptor>;

ResidencySetDescriptor* ResidencySetDescriptor::alloc() { return make<ResidencySetDescriptor>(); }
NS::String* ResidencySetDescriptor::label() const { return get(this, &Fields::label); }
void ResidencySetDescriptor::setLabel(const NS::String* label) { set(this, &Fields::label, hold(label)); }
NS::UInteger ResidencySetDescriptor::initialCapacity() const { return get(this, &Fields::initialCapacity); }
void ResidencySetDescriptor::setInitialCapacity(NS::UInteger capacity) {
    set(this, &Fields::initialCapacity, capacity);
}

ResidencySet* Device::newResidencySet(const ResidencySetDescriptor* descriptor, NS::Error** /*error*/) {
    return call(this, [&](auto&) {
        auto* made = make<ResidencySet>(this);
        stateOf(made)->label = hold(descriptor->label());
        return made;
    });
}

Device* ResidencySet::device() const { return get(this, &DeviceObject::device); }
NS::String* ResidencySet::label() const { return get(this, &DeviceObject::label); }

void ResidencySet::addAllocations(const Allocation* const allocations[], NS::UInteger count) {
    call(this, [&](auto& self) {
        for (const Allocation* allocation : std::span(allocations, count)) {
            checkSameDevice(required(allocation, "allocation"), "allocation", self.device);
            self.allocations.try_emplace(allocation, hold(allocation));
            self.changed.push_back(allocation);
        }
    });
}

void ResidencySet::removeAllocations(const Allocation* const allocations[], NS::UInteger count) {
    call(this, [&](auto& self) {
        for (const Allocation* allocation : std::span(allocations, count)) {
            self.allocations.erase(allocation);
            self.changed.push_back(allocation);
        }
    });
}

void ResidencySet::removeAllAllocations() {
    call(this, [](auto& self) {
        for (const auto& entry : std::exchange(self.allocations, {})) self.changed.push_back(entry.first);
    });
}

void ResidencySet::commit() {
    call(this, [](auto& self) {
        const std::scoped_lock lock(self.committedMutex);
        for (const Allocation* allocation : std::exchange(self.changed, {})) {
            if (self.allocations.contains(allocation) && stateOf(allocation)->memory) {
                self.committed[allocation] = stateOf(allocation)->memory;
            } else {
                self.committed.erase(allocation);
            }
        }
    });
}

bool ResidencySet::containsAllocation(const Allocation* allocation) {
    return call(this, [&](auto& self) { return self.allocations.contains(allocation); });
}

NS::Array* ResidencySet::allAllocations() const {
    return call(this, [](auto& self) {
        Objects objects;
        for (const auto& entry : self.allocations) objects.emplace_back(entry.second);
        return newArray(std::move(objects))->autorelease();
    });
}

NS::UInteger ResidencySet::allocationCount() const {
    return call(this, [](auto& self) { return self.allocations.size(); });
}

std::uint64_t ResidencySet::allocatedSize() const {
    return call(this, [](auto& self) {
        const std::scoped_lock lock(self.committedMutex);
        std::uint64_t total = 0;
        for (const auto& [allocation, memory] : self.committed) total += memory->length();
        return total;
    });
}

}  // namespace MTL
