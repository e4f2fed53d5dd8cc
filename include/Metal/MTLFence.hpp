#pragma once

#include "MTLTypes.hpp"

namespace MTL {

/// Costs nothing: a queue already runs its encoders in order.
class Fence : public NS::Referencing<Fence> {
public:
    Device* device() const;
    NS::String* label() const;
    void setLabel(const NS::String* label);
};

}  // namespace MTL
