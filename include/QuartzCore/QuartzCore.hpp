// Compute programs include this out of habit. Ingot draws nothing, so its types are only declared.
#pragma once

#include "CAMetalDrawable.hpp"
#include "CAMetalLayer.hpp"
