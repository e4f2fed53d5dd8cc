#pragma once

#include "MTLTypes.hpp"

namespace MTL {

/// Marks nothing, since no capture can start.
class CaptureScope : public NS::Referencing<CaptureScope> {
public:
    Device* device() const;
    CommandQueue* commandQueue() const;
    NS::String* label() const;
    void setLabel(const NS::String* label);

    void beginScope() {}
    void endScope() {}
};

}  // namespace MTL
