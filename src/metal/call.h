// The border between the public methods and the rest: a null object answers zero, and no exception gets out.
#pragma once

#include "metal/object.h"

#include <exception>
#include <source_location>
#include <type_traits>

namespace ingot::metal {

/// Where a method's `NS::Error` goes, and how it is classified.
struct ErrorOutput {
    NS::Error** destination = nullptr;
    NS::ErrorDomain domain = nullptr;
    NS::Integer (*codeOf)(ErrorKind) = nullptr;
};

/// Writes the error to `output` if the caller gave a place for it. Otherwise prints it, with the call and the label.
void reportFailure(Object& object, const std::exception& exception, const ErrorOutput& output,
                   const std::source_location& method);

void printError(std::string_view message);

/// Runs `body` on the object's state. `body` returns the method's result, or throws.
template <class Handle, class Body>
auto call(const Handle* handle, const ErrorOutput& output, Body body,
          const std::source_location& method = std::source_location::current()) {
    using Result = std::invoke_result_t<Body, State<Handle>&>;
    if (handle == nullptr) return Result();
    try {
        return body(*stateOf(handle));
    } catch (const std::exception& exception) {
        reportFailure(*stateOf(handle), exception, output, method);
        return Result();
    }
}

template <class Handle, class Body>
auto call(const Handle* handle, Body body, const std::source_location& method = std::source_location::current()) {
    return call(handle, ErrorOutput{}, body, method);
}

/// An argument that must not be null.
template <class Handle>
State<Handle>& required(const Handle* handle, std::string_view what) {
    if (handle == nullptr) fail(ErrorKind::Usage, "the {} is null; check the call that was to make it", what);
    return *stateOf(handle);
}

// Plain properties.

template <class Handle, class Owner, class Value>
Value get(const Handle* handle, Value Owner::* field) {
    return handle == nullptr ? Value() : stateOf(handle)->*field;
}

template <class Handle, class Owner, class Held>
Held* get(const Handle* handle, Ref<Held> Owner::* field) {
    return handle == nullptr ? nullptr : (stateOf(handle)->*field).get();
}

template <class Handle, class Owner, class Value>
void set(Handle* handle, Value Owner::* field, std::type_identity_t<Value> value) {
    if (handle != nullptr) stateOf(handle)->*field = std::move(value);
}

/// An answer that is the same for every object but null.
template <class Value>
Value constant(const NS::Object* handle, Value value) {
    return handle == nullptr ? Value() : value;
}

/// Runs `task` on a thread of Ingot's, inside an autorelease pool.
void runLater(std::function<void()> task);

}  // namespace ingot::metal
