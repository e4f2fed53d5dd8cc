#pragma once

#include "NSTypes.hpp"

namespace NS {

/// A handle to a reference-counted object inside the library. Every method may be called on a null pointer, and then
/// does nothing and returns zero; compile with -fno-delete-null-pointer-checks to rely on that.
///
/// The caller owns what `alloc`, `copy` and the methods named `new...`, `Create...` and `Copy...` return.
class Object {
public:
    Object() = delete;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object() = delete;

    Object* retain();
    void release();
    Object* autorelease();
    UInteger retainCount() const;

    UInteger hash() const;
    bool isEqual(const Object* other) const;
    String* description() const;
    String* debugDescription() const { return description(); }

protected:
    Object* copyObject() const;
};

template <class Class, class Base = Object>
class Referencing : public Base {
public:
    Class* retain() { return static_cast<Class*>(Object::retain()); }
    Class* autorelease() { return static_cast<Class*>(Object::autorelease()); }
};

template <class Class, class Base = Object>
class Copying : public Referencing<Class, Base> {
public:
    Class* copy() const { return static_cast<Class*>(Object::copyObject()); }
};

}  // namespace NS
