// Builds expressions: each function pairs a piece of MSL with what the specification says it computes.
#pragma once

#include "random_kernels/generator/program.h"

namespace ingot::random_kernels {

using Meaning = std::function<Value(Thread&, const Operands&)>;

Expression literal(Type type, std::uint64_t component);
inline Expression number(std::uint32_t value) {
    return literal(uintType, value);
}
Expression leaf(Type type, std::string text, std::function<std::uint64_t(const Thread&)> read);

/// Between types of one width.
Expression convert(Type type, Expression value);
Expression construct(Type type, std::vector<Expression> components);
Expression swizzle(Expression vector, const std::vector<unsigned>& components);
/// Reinterprets an integer type as another of the same size. Neither may have three components.
Expression reinterpret(Type type, Expression value);
/// A `uint` that depends on every bit of the value.
Expression digest(Expression value);

/// Operations on two values of one type, named as in MSL. Signed arithmetic wraps.
Expression binary(std::string_view operation, Expression left, Expression right);
/// As `binary`, but with MSL's own signed `+`, `-` or `*`, which must not overflow.
Expression exactBinary(std::string_view operation, Expression left, Expression right);
Expression unary(std::string_view operation, Expression value);
/// Those that are defined for any operands of the type.
std::vector<std::string_view> binaryOperations(Type type);
std::vector<std::string_view> unaryOperations(Type type);
Expression clamp(Expression value, Expression low, Expression high);

/// Gives a `bool` for each component.
Expression compare(std::string_view relation, Expression left, Expression right);
Expression anyOrAll(bool all, Expression conditions);
Expression negate(Expression condition);
Expression conditional(Expression condition, Expression ifTrue, Expression ifFalse);
Expression shortCircuit(bool isAnd, Expression left, Expression right);
Expression select(Expression ifFalse, Expression ifTrue, Expression conditions);

/// A `uintN`, from the N columns of a `floatNxN` and a `floatN`. N is 2 or 3.
Expression matrixTimesVector(std::vector<Expression> columnsThenVector, bool vectorFirst);

/// `scope` is `simd` or `quad`. `operation` is the function's suffix: `sum`, `max`, `prefix_exclusive_sum`.
Expression reduceLanes(std::string_view scope, std::string_view operation, Expression value);
/// Yields 0 where the source lane is inactive. `amount` is a `uint` below 32, and uniform except for `shuffle`.
Expression shuffleLanes(std::string_view operation, Expression value, Expression amount);
Expression broadcastFirst(Expression value);
Expression ballot(Expression condition);
Expression vote(bool all, Expression condition);
Expression isFirstLane();
/// Multiplies two `simdgroup_float8x8` of which each lane gives a `float2`. Yields 0 unless all 32 lanes are active.
Expression simdgroupProduct(Expression left, Expression right);

}  // namespace ingot::random_kernels
