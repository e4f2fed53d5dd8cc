// Chooses random expressions that are free of side effects and defined for every thread.
#pragma once

#include "random_kernels/generator/places.h"
#include "random_kernels/generator/random.h"

#include <optional>

namespace ingot::random_kernels {

/// What one program uses. Each leaves some things out, so that the rest are tried more densely.
struct Features {
    bool groupShape = false;  ///< Built-ins that tell how threads are grouped.
    bool crossLane = false;
    bool barriers = false;
    bool atomics = false;
    std::vector<Type> types;
};

/// What an expression may use at one point of a program.
struct Scope {
    const std::vector<Variable>* variables = nullptr;
    bool uniform = false;  ///< The value must be the same throughout the threadgroup.
    bool crossLane = false;
    bool tileIsStable = false;                  ///< No thread writes the tile, so any element may be read.
    const std::vector<Place>* owned = nullptr;  ///< Memory that only this thread touches.

    [[nodiscard]] Scope asUniform() const {
        Scope scope = *this;
        scope.uniform = true;
        return scope;
    }
};

/// `uniforms` holds this many each of values below 8, below 100, just under 2^32, and arbitrary.
enum class Magnitude : std::uint8_t { Tiny, Small, NearWrap, Arbitrary };
constexpr unsigned uniformsPerMagnitude = 3;
std::vector<std::uint32_t> makeUniforms(Random& random);

class ExpressionGenerator {
public:
    ExpressionGenerator(Random& random, const Features& features, const Program& program)
        : random_(random), features_(features), program_(program) {}

    Expression value(const Scope& scope, Type type, int depth);
    Expression condition(const Scope& scope, int depth);
    /// A literal, or a value that the compiler cannot know.
    Expression constant(Magnitude magnitude);
    /// A `uint` that is below `limit`.
    Expression below(const Scope& scope, const Expression& limit, int depth);
    Place place(const Scope& scope, const Variable& variable, int depth);
    Type type() { return random_.pick(features_.types); }

private:
    /// A `uint` that mostly follows the thread's position by a simple rule, as real subscripts do.
    struct Regular {
        Expression expression;
        std::uint32_t most;
    };

    Regular regular(const Scope& scope);
    Regular regularTerm(const Scope& scope);
    Expression terminal(const Scope& scope, Type type);
    Expression interestingLiteral(Type type);
    Expression division(const Scope& scope, Type type, int depth);
    Expression reshaped(const Scope& scope, Type type, int depth);
    Expression inputLoad(const Scope& scope, Type type, int depth);
    Expression boundedLoad(const Scope& scope, const Pointer& pointer, const Expression& count, int depth);
    Expression crossLane(const Scope& scope, Type type, int depth);
    Expression comparison(const Scope& scope, Type type, int depth);
    Expression resized(Expression value, Type type);

    Random& random_;
    const Features& features_;
    const Program& program_;
};

}  // namespace ingot::random_kernels
