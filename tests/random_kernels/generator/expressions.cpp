#include "random_kernels/generator/expressions.h"

#include "random_kernels/generator/operators.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingot::random_kernels {
namespace {

using namespace std::string_view_literals;

constexpr std::uint32_t maxSmall = 99;

std::uint32_t valueOf(Random& random, Magnitude magnitude) {
    switch (magnitude) {
        case Magnitude::Tiny:
            return random.between(1, 7);
        case Magnitude::Small:
            return random.percent(40) ? random.pick({8U, 16U, 32U, 64U}) : random.between(1, maxSmall);
        case Magnitude::NearWrap:
            return 0U - random.between(1, maxSmall);
        default:
            return random.bits();
    }
}

Pointer inputPointer(Type type, std::uint32_t firstElement = 0) {
    std::string text = type == uintType ? "input" : fmt::format("((device const {}*)input)", type.nameInMemory());
    if (firstElement != 0) text = fmt::format("({} + {})", text, firstElement);
    return {&Memories::input, text, type, std::uint64_t{firstElement} * type.bytes()};
}

}  // namespace

std::vector<std::uint32_t> makeUniforms(Random& random) {
    std::vector<std::uint32_t> uniforms(4 * uniformsPerMagnitude);
    for (unsigned i = 0; i < uniforms.size(); ++i) {
        uniforms[i] = valueOf(random, static_cast<Magnitude>(i / uniformsPerMagnitude));
    }
    return uniforms;
}

Expression ExpressionGenerator::constant(Magnitude magnitude) {
    if (random_.percent(50)) return number(valueOf(random_, magnitude));
    const unsigned at = static_cast<unsigned>(magnitude) * uniformsPerMagnitude + random_.below(uniformsPerMagnitude);
    return leaf(uintType, fmt::format("uniforms[{}]", at),
                [value = program_.uniforms[at]](const Thread&) { return value; });
}

Expression ExpressionGenerator::value(const Scope& scope, Type type, int depth) {
    if (depth <= 0) return terminal(scope, type);
    const auto operand = [&] { return value(scope, type, depth - 1); };
    const bool isInteger = !type.scalar.isFloat;
    return random_.oneOf<Expression>({
        {12, [&] { return terminal(scope, type); }},
        {when(isInteger, 14),
         [&] { return binary(random_.pick({"+"sv, "+"sv, "-"sv, "*"sv, "^"sv}), operand(), operand()); }},
        {12, [&] { return binary(random_.pick(binaryOperations(type)), operand(), operand()); }},
        {3, [&] { return unary(random_.pick(unaryOperations(type)), operand()); }},
        {when(isInteger, 4), [&] { return division(scope, type, depth - 1); }},
        {4, [&] { return conditional(condition(scope, depth - 1), operand(), operand()); }},
        {2, [&] { return select(operand(), operand(), comparison(scope, type, depth - 1)); }},
        {when(features_.types.size() > 1, 10), [&] { return reshaped(scope, type, depth - 1); }},
        {12, [&] { return inputLoad(scope, type, depth - 1); }},
        {when(scope.tileIsStable, 12),
         [&] {
             return resized(boundedLoad(scope, {&Memories::tile, "tile", uintType}, groupThreadCount(), depth - 1),
                            type);
         }},
        {when(!scope.uniform, 3), [&] { return resized(read(random_.pick(*scope.owned)), type); }},
        {when(!scope.uniform, 4), [&] { return value(scope.asUniform(), type, depth); }},
        {when(scope.crossLane && !scope.uniform, 20), [&] { return crossLane(scope, type, depth - 1); }},
    });
}

Expression ExpressionGenerator::terminal(const Scope& scope, Type type) {
    std::vector<const Variable*> readable;
    for (const Variable& variable : *scope.variables) {
        if (scope.uniform && !variable.isUniform) continue;
        readable.insert(readable.end(), variable.type == type ? 3 : 1, &variable);
    }
    return random_.oneOf<Expression>({
        {when(!readable.empty(), 50), [&] { return resized(read(place(scope, *random_.pick(readable), 0)), type); }},
        {22, [&] { return resized(regular(scope).expression, type); }},
        {10, [&] { return interestingLiteral(type); }},
        {10, [&] { return resized(constant(static_cast<Magnitude>(random_.below(4))), type); }},
        // Uniform in fact, though no compiler can prove it.
        {when(scope.uniform && features_.barriers, 2),
         [&] {
             const Expression zero = leaf(uintType, "zeros[id]", [](const Thread&) { return 0; });
             return resized(binary("+", zero, constant(Magnitude::Tiny)), type);
         }},
    });
}

Expression ExpressionGenerator::interestingLiteral(Type type) {
    const std::uint64_t signBit = std::uint64_t{1} << (type.scalar.bits - 1);
    return literal(type, random_.pick<std::uint64_t>(
                             {0, 1, 2, 31, 33, signBit, signBit - 1, ~0ULL, random_.bits(), random_.bits()}));
}

Place ExpressionGenerator::place(const Scope& scope, const Variable& variable, int depth) {
    if (variable.length == 0) return variablePlace(variable);
    if (random_.percent(25)) return variablePlace(variable, number(random_.below(variable.length)));
    return variablePlace(variable, below(scope, number(variable.length), depth));
}

Expression ExpressionGenerator::below(const Scope& scope, const Expression& limit, int depth) {
    return binary("%", random_.percent(50) ? regular(scope).expression : value(scope, uintType, depth), limit);
}

Expression ExpressionGenerator::resized(Expression value, Type type) {
    const unsigned width = value.type.width;
    if (width > 1 && width != type.width) {
        std::vector<unsigned> components(type.width);
        for (unsigned& component : components) component = random_.below(width);
        value = swizzle(std::move(value), components);
    }
    if (value.type.width == type.width) return convert(type, std::move(value));
    std::vector<Expression> components{convert(type.withWidth(1), std::move(value))};
    while (components.size() < type.width)
        components.push_back(convert(type.withWidth(1), constant(Magnitude::Arbitrary)));
    std::swap(components[0], components[random_.below(type.width)]);
    return construct(type, std::move(components));
}

Expression ExpressionGenerator::reshaped(const Scope& scope, Type type, int depth) {
    const Type other = this->type();
    const auto isPlain = [](Type candidate) { return !candidate.scalar.isFloat && candidate.width != 3; };
    const bool hasFloats = std::ranges::any_of(features_.types, [](Type used) { return used.scalar.isFloat; });
    return random_.oneOf<Expression>({
        {5, [&] { return resized(value(scope, other, depth), type); }},
        {when(isPlain(type) && isPlain(other) && type.bytes() == other.bytes(), 5),
         [&] { return reinterpret(type, value(scope, other, depth)); }},
        {when(type.width > 1, 5),
         [&] {
             std::vector<Expression> components;
             while (components.size() < type.width) components.push_back(value(scope, type.withWidth(1), depth - 1));
             return construct(type, std::move(components));
         }},
        {when(hasFloats, 1),
         [&] {
             const unsigned n = random_.between(2, 3);
             std::vector<Expression> vectors;
             while (vectors.size() <= n) vectors.push_back(value(scope, floatType.withWidth(n), depth - 1));
             return resized(matrixTimesVector(std::move(vectors), random_.percent(50)), type);
         }},
    });
}

Expression ExpressionGenerator::division(const Scope& scope, Type type, int depth) {
    const std::string_view operation = type.scalar.isSigned || random_.percent(50) ? "/" : "%";
    Expression dividend = value(scope, type, depth);
    if (type.width == 1 && random_.percent(40)) {
        // The lanes that skip the division would divide by zero.
        const Expression divisor = binary("&", value(scope, type, 0), literal(type, random_.pick({1, 3, 63})));
        return conditional(compare("!=", divisor, literal(type, 0)), binary(operation, dividend, divisor), dividend);
    }
    // A signed divisor is neither 0 nor -1; an unsigned one is odd, or a known constant.
    Expression divisor = value(random_.percent(50) ? scope.asUniform() : scope, type, depth);
    divisor = binary(">>", std::move(divisor), literal(type, random_.below(type.scalar.bits)));
    divisor = type.scalar.isSigned
                  ? binary("|", binary("&", std::move(divisor), literal(type, ~1ULL)), literal(type, 2))
                  : binary("|", std::move(divisor), literal(type, 1));
    if (random_.percent(30)) divisor = literal(type, valueOf(random_, Magnitude::Small));
    return binary(operation, std::move(dividend), std::move(divisor));
}

ExpressionGenerator::Regular ExpressionGenerator::regularTerm(const Scope& scope) {
    std::vector<const Variable*> counters;
    for (const Variable& variable : *scope.variables) {
        if (variable.isCounter && (variable.isUniform || !scope.uniform)) counters.push_back(&variable);
    }
    const std::uint32_t threads = volume(program_.dispatch.threads);
    const unsigned axis = random_.percent(60) ? 0 : random_.below(3);
    const std::uint32_t extent = program_.dispatch.threads[axis];
    const bool varies = !scope.uniform;
    const bool shaped = features_.groupShape;
    return random_.oneOf<Regular>({
        {when(varies, 6), [&] { return Regular{threadId(), threads}; }},
        {when(varies, 6), [&] { return Regular{builtin("position", axis), extent}; }},
        {when(varies && shaped, 4), [&] { return Regular{builtin("local", axis), extent}; }},
        {when(varies && shaped, 4), [&] { return Regular{indexInGroup(), threads}; }},
        {when(varies && shaped, 4), [&] { return Regular{laneIndex(), simdWidth}; }},
        {when(varies && shaped, 2), [&] { return Regular{simdgroupIndex(), simdWidth}; }},
        {when(shaped, 2),
         [&] { return Regular{builtin(random_.pick({"group"sv, "group"sv, "size"sv}), axis), extent}; }},
        {1, [&] { return Regular{builtin("grid", axis), extent}; }},
        {when(!counters.empty(), 6),
         [&] {
             const Variable* counter = random_.percent(50) ? counters.back() : random_.pick(counters);
             return Regular{read(variablePlace(*counter)), maxCounter};
         }},
    });
}

ExpressionGenerator::Regular ExpressionGenerator::regular(const Scope& scope) {
    Regular result = regularTerm(scope);
    for (unsigned steps = random_.pick({0, 0, 1, 1, 2, 3}); steps > 0; --steps) {
        const auto apply = [&](std::string_view operation, Expression operand, std::uint32_t most) {
            return Regular{binary(operation, result.expression, std::move(operand)), most};
        };
        const std::uint32_t most = result.most;
        result = random_.oneOf<Regular>({
            {4, [&] { return apply("+", constant(Magnitude::Small), most + maxSmall); }},
            {4,
             [&] {
                 Regular term = regularTerm(scope);
                 return apply("+", std::move(term.expression), most + term.most);
             }},
            {3, [&] { return apply("*", constant(Magnitude::Tiny), most * 7); }},
            {1, [&] { return apply("*", constant(Magnitude::Small), most * maxSmall); }},
            {1, [&] { return apply("<<", number(random_.between(1, 2)), most * 4); }},
            {2, [&] { return apply("/", constant(random_.pick({Magnitude::Tiny, Magnitude::Small})), most); }},
            {2, [&] { return apply("%", constant(Magnitude::Small), maxSmall); }},
            {1, [&] { return apply(">>", number(random_.between(1, 6)), most); }},
            {1, [&] { return apply("&", number(random_.pick({3U, 15U, 31U, 63U, ~3U, ~31U})), most); }},
            {1, [&] { return apply(random_.pick({"^"sv, "|"sv}), number(random_.pick({1, 3, 16, 32})), most + 32); }},
            {2, [&] { return apply(random_.pick({"min"sv, "max"sv}), constant(Magnitude::Small), most + maxSmall); }},
            {1, [&] { return Regular{binary("-", number(most), result.expression), most}; }},
        });
    }
    return result;
}

Expression ExpressionGenerator::inputLoad(const Scope& scope, Type type, int depth) {
    // Noise is no small whole number, and there are no packed vectors of 64-bit integers.
    if (type.scalar.isFloat || (type.width == 3 && type.scalar.bits == 64)) {
        return convert(type, inputLoad(scope, ucharType.withWidth(type.width), depth));
    }
    const std::uint32_t count = inputBytes / type.bytes();
    const Regular at = regular(scope);
    const auto load = [&](Expression subscript, std::uint32_t first = 0) {
        return read(elementPlace(inputPointer(type, first), std::move(subscript)));
    };
    const auto wrapping = [&] { return binary("+", at.expression, constant(Magnitude::NearWrap)); };
    const auto wrappingSigned = [&](Type narrow) {
        const std::uint32_t half = 1U << (narrow.scalar.bits - 1);
        return load(convert(narrow, binary("+", wrapping(), number(half))), half);
    };
    return random_.oneOf<Expression>({
        {when(at.most < count, 10),
         [&] { return load(convert(random_.pick({uintType, intType, ulongType}), at.expression)); }},
        {when(at.most + maxSmall < count, 2), [&] { return load(convert(intType, wrapping()), maxSmall); }},
        {2, [&] { return load(convert(ucharType, wrapping())); }},
        {1, [&] { return wrappingSigned(charType); }},
        {when(count >= 65536, 2), [&] { return load(convert(ushortType, wrapping())); }},
        {when(count >= 65536, 1), [&] { return wrappingSigned(shortType); }},
        {1, [&] { return load(binary("%", convert(ulongType, wrapping()), literal(ulongType, count - 1))); }},
        {4, [&] { return boundedLoad(scope, inputPointer(type), number(count), depth); }},
        {6,
         [&] {
             return boundedLoad(scope, inputPointer(type), binary("*", constant(Magnitude::Small), number(3)), depth);
         }},
    });
}

Expression ExpressionGenerator::boundedLoad(const Scope& scope, const Pointer& pointer, const Expression& count,
                                            int depth) {
    const auto load = [&](Expression subscript) { return read(elementPlace(pointer, std::move(subscript))); };
    const Expression last = binary("-", count, number(1));
    const Expression at = regular(scope).expression;
    return random_.oneOf<Expression>({
        {4, [&] { return load(below(scope, count, depth)); }},
        {2, [&] { return load(binary("min", at, last)); }},
        {1, [&] { return load(binary("-", last, binary("min", at, last))); }},
        {3,
         [&] {
             const Expression shifted =
                 exactBinary("-", convert(intType, at), convert(intType, constant(Magnitude::Tiny)));
             return load(clamp(shifted, literal(intType, 0), convert(intType, last)));
         }},
        // The first lanes wrap around to addresses that do not exist, and skip the load.
        {3,
         [&] {
             const Expression shifted = binary("-", at, constant(random_.pick({Magnitude::Tiny, Magnitude::Small})));
             return conditional(compare("<", shifted, count), load(shifted), terminal(scope, pointer.type));
         }},
    });
}

Expression ExpressionGenerator::crossLane(const Scope& scope, Type type, int depth) {
    const Type carried = type.scalar.bits == 64 ? uintType : type;
    const auto operand = [&] { return value(scope, carried, depth); };
    const auto laneNumber = [&](const Scope& from) { return below(from, number(simdWidth), depth - 1); };

    std::vector<std::string_view> reductions{"min", "max"};
    if (!carried.scalar.isFloat) reductions.insert(reductions.end(), {"and", "or", "xor"});
    if (!carried.scalar.isSigned && carried.scalar != halfType.scalar) {
        reductions.insert(reductions.end(), {"sum", "sum", "sum", "prefix_inclusive_sum", "prefix_exclusive_sum"});
    }
    if (carried.scalar == uintType.scalar) {
        reductions.insert(reductions.end(), {"product", "prefix_inclusive_product", "prefix_exclusive_product"});
    }
    const auto shuffle = [&] {
        return random_.pick({"broadcast"sv, "shuffle_xor"sv, "shuffle_up"sv, "shuffle_down"sv, "shuffle_rotate_up"sv,
                             "shuffle_rotate_down"sv});
    };
    const Type float2 = floatType.withWidth(2);
    return resized(
        random_.oneOf<Expression>({
            {12,
             [&] { return reduceLanes(random_.percent(15) ? "quad" : "simd", random_.pick(reductions), operand()); }},
            {3, [&] { return shuffleLanes("shuffle", operand(), laneNumber(scope)); }},
            {3, [&] { return shuffleLanes(shuffle(), operand(), number(random_.pick({1, 2, 4, 8, 16, 0, 3, 31}))); }},
            {2, [&] { return shuffleLanes(shuffle(), operand(), laneNumber(scope.asUniform())); }},
            {3, [&] { return broadcastFirst(operand()); }},
            {2, [&] { return ballot(condition(scope, depth)); }},
            {3, [&] { return ballot(literal(boolType, 1)); }},
            {when(type.scalar.isFloat, 3),
             [&] { return simdgroupProduct(value(scope, float2, depth), value(scope, float2, depth)); }},
        }),
        type);
}

Expression ExpressionGenerator::comparison(const Scope& scope, Type type, int depth) {
    const std::string_view relation = random_.pick({"<"sv, "<"sv, "<="sv, ">"sv, ">="sv, "!="sv, "=="sv});
    return compare(relation, value(scope, type, depth), value(scope, type, depth));
}

Expression ExpressionGenerator::condition(const Scope& scope, int depth) {
    const bool nests = depth > 0;
    const bool votes = scope.crossLane && !scope.uniform;
    return random_.oneOf<Expression>({
        {10,
         [&] {
             return compare(random_.pick({"=="sv, "!="sv, "!="sv}), below(scope, number(random_.between(2, 4)), depth),
                            number(random_.below(2)));
         }},
        {8,
         [&] {
             const Regular at = regular(scope);
             const Type as = random_.pick({uintType, uintType, intType});
             const Expression limit = random_.percent(50) ? number(random_.below(std::min(at.most, 200U) + 1))
                                                          : constant(random_.pick({Magnitude::Tiny, Magnitude::Small}));
             return compare(random_.pick({"<"sv, "<"sv, ">="sv, ">"sv, "<="sv, "!="sv, "=="sv}),
                            convert(as, at.expression), convert(as, limit));
         }},
        // Along the lanes this changes more than once, since the sum wraps.
        {1,
         [&] {
             const Type as = random_.pick({uintType, intType, ucharType, charType});
             const Expression sum = binary("+", regular(scope).expression, constant(Magnitude::NearWrap));
             return compare(random_.pick({"<"sv, ">"sv}), convert(as, sum), convert(as, constant(Magnitude::Small)));
         }},
        {6,
         [&] {
             Expression compared = comparison(scope, type(), depth - 1);
             return compared.type.width == 1 ? compared : anyOrAll(random_.percent(50), std::move(compared));
         }},
        {when(nests, 4),
         [&] { return shortCircuit(random_.percent(50), condition(scope, depth - 1), condition(scope, depth - 1)); }},
        {when(nests, 1), [&] { return negate(condition(scope, depth - 1)); }},
        {when(nests && votes, 3), [&] { return vote(random_.percent(50), condition(scope, depth - 1)); }},
        {when(votes, 1), [&] { return isFirstLane(); }},
    });
}

}  // namespace ingot::random_kernels
