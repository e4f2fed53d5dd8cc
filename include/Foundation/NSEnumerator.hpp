#pragma once

#include "NSObject.hpp"

namespace NS {

class FastEnumeration : public Referencing<FastEnumeration> {
public:
    /// Those that have not been returned yet.
    Array* allObjects();

protected:
    Object* next();
};

template <class Class>
class Enumerator : public Referencing<Enumerator<Class>, FastEnumeration> {
public:
    Class* nextObject() { return reinterpret_cast<Class*>(FastEnumeration::next()); }
};

}  // namespace NS
