#pragma once

#include "MTLTypes.hpp"

namespace MTL {

/// Ingot links no functions into a pipeline: creating one with a list that is not empty is an error.
class LinkedFunctions : public NS::Copying<LinkedFunctions> {
public:
    static LinkedFunctions* linkedFunctions() { return alloc()->autorelease(); }
    static LinkedFunctions* alloc();
    LinkedFunctions* init() { return this; }

    NS::Array* functions() const;
    void setFunctions(const NS::Array* functions);
    NS::Array* privateFunctions() const;
    void setPrivateFunctions(const NS::Array* functions);
};

}  // namespace MTL
