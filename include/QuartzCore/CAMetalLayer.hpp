#pragma once

#include "CAMetalDrawable.hpp"

namespace CA {

class MetalLayer : public NS::Referencing<MetalLayer> {
public:
    static MetalLayer* layer() INGOT_NO_RENDERING;
    MetalDrawable* nextDrawable() INGOT_NO_RENDERING;
};

}  // namespace CA
