#pragma once

#include "../Metal/Metal.hpp"

namespace CA {

class MetalDrawable : public NS::Referencing<MetalDrawable, MTL::Drawable> {};

}  // namespace CA
