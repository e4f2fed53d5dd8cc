// What lies behind the public classes.
//
// A pointer to a public class such as `MTL::Buffer` is only a handle: it is the address of a `State<MTL::Buffer>`.
// The states inherit from one another, singly, as the public classes do, so a handle stays valid when it is cast.
#pragma once

#include "support/error.h"

#include <Metal/Metal.hpp>

#include <atomic>
#include <string>
#include <string_view>
#include <utility>

namespace ingot::metal {

template <class Handle>
struct State;

template <class Handle>
using Ref = NS::SharedPtr<Handle>;

template <>
struct State<NS::Object> {
    State() = default;
    State(const State& /*other*/) {}
    State& operator=(const State&) = delete;
    virtual ~State() = default;

    /// Called when the last reference is gone.
    virtual void destroy() { delete this; }
    /// An object that cannot change is its own copy.
    virtual State* copy() {
        ++references;
        return this;
    }
    [[nodiscard]] virtual NS::UInteger hash() const { return reinterpret_cast<NS::UInteger>(this); }
    [[nodiscard]] virtual bool equals(const State& other) const { return this == &other; }
    [[nodiscard]] virtual std::string describe() const;

    /// The label that messages call it by, if it has one.
    [[nodiscard]] virtual std::string_view labelText() const { return {}; }
    /// Tells the user of a call on it that failed.
    virtual void report(const Error& error);

    std::atomic<NS::UInteger> references = 1;
};

using Object = State<NS::Object>;

/// Null stays null. A const handle gives a mutable state, because metal-cpp's `const` promises nothing.
template <class Handle>
State<Handle>* stateOf(const Handle* handle) {
    return reinterpret_cast<State<Handle>*>(const_cast<Handle*>(handle));
}

template <class Handle>
State<Handle>* stateOf(const Ref<Handle>& reference) {
    return stateOf(reference.get());
}

template <class Handle>
Handle* handleOf(State<Handle>* state) {
    return reinterpret_cast<Handle*>(state);
}

/// Null unless the object is of that class.
template <class Handle>
State<Handle>* stateAs(const NS::Object* object) {
    return dynamic_cast<State<Handle>*>(stateOf(object));
}

/// The caller owns the result.
template <class Handle, class... Arguments>
Handle* make(Arguments&&... arguments) {
    return handleOf(new State<Handle>(std::forward<Arguments>(arguments)...));
}

template <class Handle, class... Arguments>
Ref<Handle> makeRef(Arguments&&... arguments) {
    return NS::TransferPtr(make<Handle>(std::forward<Arguments>(arguments)...));
}

template <class Handle>
Ref<Handle> hold(const Handle* handle) {
    return NS::RetainPtr(const_cast<Handle*>(handle));
}

template <class Handle>
Ref<Handle> holdCopy(const Handle* handle) {
    return NS::TransferPtr(handle->copy());
}

/// For what lasts as long as the process, however often a program releases it.
template <class Handle>
Handle* immortal(Handle* handle) {
    stateOf<NS::Object>(handle)->references = NS::IntegerMax;
    return handle;
}

/// The base of a descriptor, which `copy` duplicates.
template <class Handle>
struct Descriptor : Object {
    Object* copy() override { return new State<Handle>(static_cast<const State<Handle>&>(*this)); }
};

/// The base of what a device makes.
struct DeviceObject : Object {
    explicit DeviceObject(MTL::Device* owner) : device(owner) {}
    [[nodiscard]] std::string_view labelText() const override;

    MTL::Device* device;  ///< Devices are immortal.
    Ref<NS::String> label;
};

}  // namespace ingot::metal
