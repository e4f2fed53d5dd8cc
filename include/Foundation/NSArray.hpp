#pragma once

#include "NSEnumerator.hpp"

namespace NS {

class Array : public Copying<Array> {
public:
    static Array* array() { return alloc()->autorelease(); }
    static Array* array(const Object* object) { return array(&object, 1); }
    static Array* array(const Object* const* objects, UInteger count) {
        return alloc()->init(objects, count)->autorelease();
    }

    static Array* alloc();
    Array* init() { return this; }
    Array* init(const Object* const* objects, UInteger count);

    UInteger count() const;
    template <class Class = Object>
    Class* object(UInteger index) const {
        return reinterpret_cast<Class*>(objectAt(index));
    }
    Enumerator<Object>* objectEnumerator() const;

private:
    Object* objectAt(UInteger index) const;
};

}  // namespace NS
