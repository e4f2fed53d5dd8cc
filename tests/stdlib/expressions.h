// Checks a table of MSL expressions in one kernel.
#pragma once

#include "harness/harness.h"

#include <limits>
#include <string_view>
#include <vector>

namespace ingot::test {

constexpr long double infinity = std::numeric_limits<long double>::infinity();
constexpr long double notANumber = std::numeric_limits<long double>::quiet_NaN();

struct Expression {
    /// An expression, which statements may precede. `in(x)` gives x in a way that the compiler cannot fold.
    /// `memory`, `shared` and `fixed` point to 256 bytes each: device, threadgroup, and constant floats from 0 up.
    std::string_view source;
    std::string_view type;
    /// The components, column by column for a matrix. Zeros must have the right sign.
    std::vector<long double> expected;
    long double tolerance = 0;
};

class ExpressionTest : public DeviceTest {
protected:
    void check(const std::vector<Expression>& table, std::string_view declarations = "") const;
};

}  // namespace ingot::test
