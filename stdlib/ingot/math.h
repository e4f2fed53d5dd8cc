// The maths functions and constants.
#pragma once

#include "integer.h"  // its abs, min, max and clamp must be in sight of the vector forms
#include "math/exponential.h"
#include "math/hyperbolic.h"
#include "math/trigonometric.h"

// The front end defines it after the precompiled library. Clang then makes no code for the variant that it rules out.
extern const bool __ingot_fast_functions;

namespace metal {

#define __INGOT_FAST __ingot_fast_functions
#define __INGOT_IF_HALF __INGOT_KEEP
#include "math/functions.h"

namespace fast {
#define __INGOT_FAST true
#define __INGOT_IF_HALF __INGOT_DROP
#include "math/functions.h"
}  // namespace fast

namespace precise {
#define __INGOT_FAST false
#define __INGOT_IF_HALF __INGOT_DROP
#include "math/functions.h"
}  // namespace precise

}  // namespace metal

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define MAXFLOAT 0x1.fffffep127f
#define MAXHALF 0x1.ffcp15h
#define MAXBFLOAT 0x1.fep127bf
#define HUGE_VALF INFINITY
#define HUGE_VALH ((half)INFINITY)
#define HUGE_VALBF ((bfloat)INFINITY)
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN FP_ILOGB0

#define M_E_F 2.71828182845905f
#define M_LOG2E_F 1.44269504088896f
#define M_LOG10E_F 0.434294481903252f
#define M_LN2_F 0.693147180559945f
#define M_LN10_F 2.30258509299405f
#define M_PI_F 3.14159265358979f
#define M_PI_2_F 1.5707963267949f
#define M_PI_4_F 0.785398163397448f
#define M_1_PI_F 0.318309886183791f
#define M_2_PI_F 0.636619772367581f
#define M_2_SQRTPI_F 1.12837916709551f
#define M_SQRT2_F 1.4142135623731f
#define M_SQRT1_2_F 0.707106781186548f

#define M_E_H 2.71828182845905h
#define M_LOG2E_H 1.44269504088896h
#define M_LOG10E_H 0.434294481903252h
#define M_LN2_H 0.693147180559945h
#define M_LN10_H 2.30258509299405h
#define M_PI_H 3.14159265358979h
#define M_PI_2_H 1.5707963267949h
#define M_PI_4_H 0.785398163397448h
#define M_1_PI_H 0.318309886183791h
#define M_2_PI_H 0.636619772367581h
#define M_2_SQRTPI_H 1.12837916709551h
#define M_SQRT2_H 1.4142135623731h
#define M_SQRT1_2_H 0.707106781186548h

#define M_E_BF 2.71828182845905bf
#define M_LOG2E_BF 1.44269504088896bf
#define M_LOG10E_BF 0.434294481903252bf
#define M_LN2_BF 0.693147180559945bf
#define M_LN10_BF 2.30258509299405bf
#define M_PI_BF 3.14159265358979bf
#define M_PI_2_BF 1.5707963267949bf
#define M_PI_4_BF 0.785398163397448bf
#define M_1_PI_BF 0.318309886183791bf
#define M_2_PI_BF 0.636619772367581bf
#define M_2_SQRTPI_BF 1.12837916709551bf
#define M_SQRT2_BF 1.4142135623731bf
#define M_SQRT1_2_BF 0.707106781186548bf
