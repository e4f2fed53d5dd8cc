#pragma once

#include "MTLDataType.hpp"

namespace MTL {

/// The setters copy their values. Values for constants that a library lacks are ignored.
class FunctionConstantValues : public NS::Copying<FunctionConstantValues> {
public:
    static FunctionConstantValues* alloc();
    FunctionConstantValues* init() { return this; }

    void setConstantValue(const void* value, DataType type, NS::UInteger index);
    void setConstantValue(const void* value, DataType type, const NS::String* name);
    void setConstantValues(const void* values, DataType type, NS::Range range);
    void reset();
};

}  // namespace MTL
