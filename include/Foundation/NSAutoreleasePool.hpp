#pragma once

#include "NSObject.hpp"

namespace NS {

/// Pools nest, and belong to the thread that made them. Without one, autoreleased objects are never freed.
class AutoreleasePool : public Object {
public:
    static AutoreleasePool* alloc();
    AutoreleasePool* init();

    /// The same as `release`. It also ends the pools that were opened after this one.
    void drain() { release(); }
    void addObject(Object* object);
};

}  // namespace NS
