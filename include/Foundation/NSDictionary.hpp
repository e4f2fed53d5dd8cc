#pragma once

#include "NSEnumerator.hpp"

namespace NS {

class Dictionary : public Copying<Dictionary> {
public:
    static Dictionary* dictionary() { return alloc()->autorelease(); }
    static Dictionary* dictionary(const Object* object, const Object* key) { return dictionary(&object, &key, 1); }
    static Dictionary* dictionary(const Object* const* objects, const Object* const* keys, UInteger count) {
        return alloc()->init(objects, keys, count)->autorelease();
    }

    static Dictionary* alloc();
    Dictionary* init() { return this; }
    Dictionary* init(const Object* const* objects, const Object* const* keys, UInteger count);

    UInteger count() const;
    template <class Class = Object>
    Class* object(const Object* key) const {
        return reinterpret_cast<Class*>(objectFor(key));
    }
    template <class Key = Object>
    Enumerator<Key>* keyEnumerator() const {
        return reinterpret_cast<Enumerator<Key>*>(keys());
    }

private:
    Object* objectFor(const Object* key) const;
    Enumerator<Object>* keys() const;
};

}  // namespace NS
