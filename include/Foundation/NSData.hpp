#pragma once

#include "NSObject.hpp"

namespace NS {

class Data : public Copying<Data> {
public:
    static Data* data(const void* bytes, UInteger length);

    UInteger length() const;
    const void* bytes() const { return mutableBytes(); }
    void* mutableBytes() const;
};

}  // namespace NS
