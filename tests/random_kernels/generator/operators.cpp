#include "random_kernels/generator/operators.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ingot::random_kernels {
namespace {

using Word = std::uint64_t;

template <class Function>
Expression componentwise(Type type, std::string format, std::vector<Expression> operands, Function function) {
    return {type, std::move(format), std::move(operands), [=](Thread&, const Operands& in) {
                Value result{};
                for (unsigned c = 0; c < type.width; ++c) result[c] = type.wrap(function(in[0][c], in[1][c], in[2][c]));
                return result;
            }};
}

bool less(Type type, Word a, Word b) {
    return type.scalar.isSigned ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
}

__int128 widen(Type type, Word a) {
    return type.scalar.isSigned ? __int128{static_cast<std::int64_t>(a)} : __int128{a};
}

bool fits(Type type, __int128 value) {
    return widen(type, type.wrap(static_cast<Word>(value))) == value;
}

Word saturate(Type type, __int128 value) {
    const Word highest = ~Word{0} >> (64 - type.scalar.bits + (type.scalar.isSigned ? 1 : 0));
    if (fits(type, value)) return static_cast<Word>(value);
    return value > 0 ? highest : ~highest;
}

bool isPromoted(Type type) {
    return type.width == 1 && type.scalar.bits < 32 && !type.scalar.isFloat;
}

Word shiftCount(Type type, Word count) {
    return count % (isPromoted(type) ? 32 : type.scalar.bits);
}

Word quotient(Type type, Word a, Word b) {
    if (b == 0 || !fits(type, widen(type, a) / widen(type, b))) throw Undefined("a division has no result");
    return static_cast<Word>(widen(type, a) / widen(type, b));
}

Word remainder(Type type, Word a, Word b) {
    if (less(type, a, 0) || less(type, b, 0)) throw Undefined("a remainder has a negative operand");
    return a - quotient(type, a, b) * b;
}

Word distance(Type type, Word a, Word b) {
    return less(type, a, b) ? b - a : a - b;
}

Word rotate(Type type, Word a, Word count) {
    const Word bits = type.asUnsigned().wrap(a);
    count %= type.scalar.bits;
    return count == 0 ? bits : bits << count | bits >> (type.scalar.bits - count);
}

enum class Domain : std::uint8_t { Any, Integer, UpTo32Bits, Float, Partial };

struct Operation {
    std::string_view name;
    Domain domain;
    Word (*compute)(Type, Word, Word);
    std::string_view format = {};  ///< Where it is not a plain operator or call.
    bool overflows = false;
};

constexpr Operation binaryTable[] = {
    {"+", Domain::Integer, [](Type, Word a, Word b) { return a + b; }, {}, true},
    {"-", Domain::Integer, [](Type, Word a, Word b) { return a - b; }, {}, true},
    {"*", Domain::Integer, [](Type, Word a, Word b) { return a * b; }, {}, true},
    {"<<", Domain::Integer, [](Type t, Word a, Word b) { return a << shiftCount(t, b); }, {}, true},
    {">>", Domain::Integer, [](Type t, Word a, Word b) { return static_cast<Word>(widen(t, a) >> shiftCount(t, b)); }},
    {"&", Domain::Integer, [](Type, Word a, Word b) { return a & b; }},
    {"|", Domain::Integer, [](Type, Word a, Word b) { return a | b; }},
    {"^", Domain::Integer, [](Type, Word a, Word b) { return a ^ b; }},
    {"/", Domain::Partial, quotient},
    {"%", Domain::Partial, remainder},
    {"min", Domain::Any, [](Type t, Word a, Word b) { return less(t, a, b) ? a : b; }},
    {"max", Domain::Any, [](Type t, Word a, Word b) { return less(t, a, b) ? b : a; }},
    {"addsat", Domain::Integer, [](Type t, Word a, Word b) { return saturate(t, widen(t, a) + widen(t, b)); }},
    {"subsat", Domain::Integer, [](Type t, Word a, Word b) { return saturate(t, widen(t, a) - widen(t, b)); }},
    {"hadd", Domain::Integer,
     [](Type t, Word a, Word b) { return static_cast<Word>((widen(t, a) + widen(t, b)) >> 1); }},
    {"mulhi", Domain::UpTo32Bits, [](Type t, Word a, Word b) { return a * b >> t.scalar.bits; }},
    {"absdiff", Domain::Integer, distance},
    {"rotate", Domain::Integer, rotate},
    {"distance", Domain::Float, distance, "abs({0} - {1})"},
    {"mean", Domain::Float, [](Type, Word a, Word b) { return (a + b) / 2; }, "floor(({0} + {1}) * 0.5h)"},
};

constexpr Operation unaryTable[] = {
    {"~", Domain::Integer, [](Type, Word a, Word) { return ~a; }, "(~{0})"},
    {"popcount", Domain::Integer, [](Type t, Word a, Word) -> Word { return std::popcount(t.asUnsigned().wrap(a)); }},
    {"clz", Domain::Integer,
     [](Type t, Word a, Word) -> Word { return t.scalar.bits - std::bit_width(t.asUnsigned().wrap(a)); }},
    {"ctz", Domain::Integer, [](Type t, Word a, Word) { return std::min<Word>(std::countr_zero(a), t.scalar.bits); }},
    {"complement", Domain::Float, [](Type, Word a, Word) { return 255 - a; }, "(255.0h - {0})"},
};

std::vector<std::string_view> namesFor(std::span<const Operation> table, Type type) {
    std::vector<std::string_view> names;
    for (const Operation& operation : table) {
        const bool forIntegers =
            operation.domain == Domain::Integer || (operation.domain == Domain::UpTo32Bits && type.scalar.bits <= 32);
        if (operation.domain == Domain::Any ||
            (type.scalar.isFloat ? operation.domain == Domain::Float : forIntegers)) {
            names.push_back(operation.name);
        }
    }
    return names;
}

const Operation& find(std::span<const Operation> table, std::string_view name) {
    return *std::ranges::find(table, name, &Operation::name);
}

/// C++ promotes narrow scalars, and `absdiff` is unsigned, so the result may need to be brought back to its type.
std::string asType(Type type, const std::string& format) {
    return type == uintType || type.scalar.isFloat ? format : fmt::format("{}({})", type.name(), format);
}

}  // namespace

Expression literal(Type type, std::uint64_t component) {
    const Word word = type.wrap(component);
    const Type element = type.withWidth(1);
    std::string text = element == boolType
                           ? (word != 0 ? "true" : "false")
                           : fmt::format("{}{}", type.asUnsigned().wrap(word), type.scalar.bits == 64 ? "ul" : "u");
    if (element != uintType && element != boolType) text = fmt::format("{}({})", element.name(), text);
    if (type.width > 1) text = fmt::format("{}({})", type.name(), text);
    return componentwise(type, text, {}, [=](Word, Word, Word) { return word; });
}

Expression leaf(Type type, std::string text, std::function<std::uint64_t(const Thread&)> read) {
    return {type, std::move(text), {}, [read = std::move(read)](Thread& thread, const Operands&) {
                return Value{read(thread)};
            }};
}

Expression convert(Type type, Expression value) {
    if (value.type == type) return value;
    // Both ways, `uchar` keeps the value within the range that floating-point types are held to.
    const bool viaByte = type.scalar.isFloat != value.type.scalar.isFloat && value.type.scalar != ucharType.scalar &&
                         (type.scalar.isFloat || type.scalar == charType.scalar);
    if (viaByte) value = convert(ucharType.withWidth(type.width), std::move(value));
    return componentwise(type, type.name() + "({0})", {std::move(value)}, [](Word a, Word, Word) { return a; });
}

Expression construct(Type type, std::vector<Expression> components) {
    const std::string_view slots = std::string_view("{0}, {1}, {2}, {3}").substr(0, type.width * 5 - 2);
    return {type, fmt::format("{}({})", type.name(), slots), std::move(components),
            [](Thread&, const Operands& in) { return Value{in[0][0], in[1][0], in[2][0], in[3][0]}; }};
}

Expression swizzle(Expression vector, const std::vector<unsigned>& components) {
    std::string format = "{0}.";
    for (const unsigned component : components) format += "xyzw"[component];
    const Type type = vector.type.withWidth(components.size());
    return {type, format, {std::move(vector)}, [=](Thread&, const Operands& in) {
                Value result{};
                for (unsigned c = 0; c < type.width; ++c) result[c] = in[0][components[c]];
                return result;
            }};
}

Expression reinterpret(Type type, Expression value) {
    const Type from = value.type;
    return {type, fmt::format("as_type<{}>({{0}})", type.name()), {std::move(value)}, [=](Thread&, const Operands& in) {
                Value result{};
                for (unsigned bit = 0; bit < type.bytes() * 8; bit += 8) {
                    const Word byte = in[0][bit / from.scalar.bits] >> bit % from.scalar.bits & 255;
                    result[bit / type.scalar.bits] |= byte << bit % type.scalar.bits;
                }
                for (Word& component : result) component = type.wrap(component);
                return result;
            }};
}

Expression digest(Expression value) {
    const Type type = uintType.withWidth(value.type.width);
    if (value.type.scalar.bits == 64) {
        const Type wide = value.type.asUnsigned();
        value = componentwise(wide, "fold({0})", {convert(wide, std::move(value))},
                              [](Word a, Word, Word) { return a ^ a >> 32; });
    }
    if (type.width == 1) return convert(type, std::move(value));
    return {uintType, "digest({0})", {convert(type, std::move(value))}, [=](Thread&, const Operands& in) {
                Word sum = 0;
                for (unsigned c = 0; c < type.width; ++c) sum = sum * 263 + in[0][c];
                return Value{uintType.wrap(sum)};
            }};
}

Expression binary(std::string_view operation, Expression left, Expression right) {
    const Operation& row = find(binaryTable, operation);
    const Type type = left.type;
    std::string format(row.format);
    if (row.overflows && (type.scalar.isSigned || isPromoted(type))) {
        const Type wrapping = isPromoted(type) ? uintType : type.asUnsigned();
        format = fmt::format("{0}({{0}}) {1} {0}({{1}})", wrapping.name(), operation);
    } else if (format.empty()) {
        format = operation.size() <= 2 ? fmt::format("({{0}} {} {{1}})", operation)
                                       : fmt::format("{}({{0}}, {{1}})", operation);
    }
    return componentwise(type, asType(type, format), {std::move(left), std::move(right)},
                         [type, &row](Word a, Word b, Word) { return row.compute(type, a, b); });
}

Expression exactBinary(std::string_view operation, Expression left, Expression right) {
    const Operation& row = find(binaryTable, operation);
    return componentwise(intType, fmt::format("({{0}} {} {{1}})", operation), {std::move(left), std::move(right)},
                         [&row](Word a, Word b, Word) {
                             const Word result = row.compute(longType, a, b);
                             if (intType.wrap(result) != result) throw Undefined("signed arithmetic overflows");
                             return result;
                         });
}

Expression unary(std::string_view operation, Expression value) {
    const Operation& row = find(unaryTable, operation);
    const Type type = value.type;
    const std::string format = row.format.empty() ? fmt::format("{}({{0}})", operation) : std::string(row.format);
    return componentwise(type, asType(type, format), {std::move(value)},
                         [type, &row](Word a, Word, Word) { return row.compute(type, a, 0); });
}

std::vector<std::string_view> binaryOperations(Type type) {
    return namesFor(binaryTable, type);
}

std::vector<std::string_view> unaryOperations(Type type) {
    return namesFor(unaryTable, type);
}

Expression clamp(Expression value, Expression low, Expression high) {
    const Type type = value.type;
    return componentwise(
        type, "clamp({0}, {1}, {2})", {std::move(value), std::move(low), std::move(high)},
        [type](Word x, Word least, Word most) {
            if (less(type, most, least)) throw Undefined("a clamp's bounds are crossed");
            return static_cast<Word>(std::clamp(widen(type, x), widen(type, least), widen(type, most)));
        });
}

Expression compare(std::string_view relation, Expression left, Expression right) {
    const Type type = left.type;
    const bool ifLess = relation[0] == '<' || relation == "!=";
    const bool ifGreater = relation[0] == '>' || relation == "!=";
    const bool ifEqual = relation.ends_with('=') && relation != "!=";
    return componentwise(boolType.withWidth(type.width), fmt::format("({{0}} {} {{1}})", relation),
                         {std::move(left), std::move(right)}, [=](Word a, Word b, Word) -> Word {
                             if (a == b) return ifEqual;
                             return less(type, a, b) ? ifLess : ifGreater;
                         });
}

Expression anyOrAll(bool all, Expression conditions) {
    const unsigned width = conditions.type.width;
    return {boolType, all ? "all({0})" : "any({0})", {std::move(conditions)}, [=](Thread&, const Operands& in) {
                const auto holding = std::count(in[0].begin(), in[0].begin() + width, 1);
                return Value{all ? holding == width : holding > 0};
            }};
}

Expression negate(Expression condition) {
    return componentwise(boolType, "(!{0})", {std::move(condition)}, [](Word a, Word, Word) { return a ^ 1; });
}

Expression conditional(Expression condition, Expression ifTrue, Expression ifFalse) {
    const Type type = ifTrue.type;
    return {type, "({0} ? {1} : {2})", {std::move(condition), std::move(ifTrue), std::move(ifFalse)}};
}

Expression shortCircuit(bool isAnd, Expression left, Expression right) {
    Expression fixed = literal(boolType, isAnd ? 0 : 1);
    if (isAnd) return {boolType, "({0} && {1})", {std::move(left), std::move(right), std::move(fixed)}};
    return {boolType, "({0} || {2})", {std::move(left), std::move(fixed), std::move(right)}};
}

Expression select(Expression ifFalse, Expression ifTrue, Expression conditions) {
    const Type type = ifTrue.type;
    return componentwise(type, "select({0}, {1}, {2})", {std::move(ifFalse), std::move(ifTrue), std::move(conditions)},
                         [](Word a, Word b, Word chosen) { return chosen != 0 ? b : a; });
}

Expression matrixTimesVector(std::vector<Expression> columnsThenVector, bool vectorFirst) {
    const unsigned n = columnsThenVector.size() - 1;
    const std::string matrix = n == 2 ? "float2x2({0}, {1})" : "float3x3({0}, {1}, {2})";
    const std::string vector = fmt::format("{{{}}}", n);
    return {uintType.withWidth(n),
            fmt::format("uint{}({} * {})", n, vectorFirst ? vector : matrix, vectorFirst ? matrix : vector),
            std::move(columnsThenVector), [=](Thread&, const Operands& in) {
                Value result{};
                for (unsigned i = 0; i < n; ++i) {
                    for (unsigned k = 0; k < n; ++k) result[i] += (vectorFirst ? in[i][k] : in[k][i]) * in[n][k];
                }
                return result;
            }};
}

Expression reduceLanes(std::string_view scope, std::string_view operation, Expression value) {
    constexpr std::pair<std::string_view, std::string_view> steps[] = {
        {"sum", "+"}, {"product", "*"}, {"min", "min"}, {"max", "max"}, {"_and", "&"}, {"_or", "|"}, {"_xor", "^"}};
    const std::string function = fmt::format("{}_{}", scope, operation);
    const Operation& step = find(
        binaryTable, std::ranges::find_if(steps, [&](const auto& s) { return function.ends_with(s.first); })->second);
    const unsigned run = scope == "quad" ? 4 : simdWidth;
    const bool isPrefix = operation.starts_with("prefix");
    const bool isExclusive = operation.starts_with("prefix_exclusive");

    // A sum of floats leaves their small range.
    const bool widens = value.type.scalar.isFloat && step.name == "+";
    const Type type = widens ? uintType.withWidth(value.type.width) : value.type;
    const std::string format = widens ? fmt::format("{}({}({{0}}))", type.name(), function) : function + "({0})";
    return {type, format, {std::move(value)}, {}, [=, &step](const SimdGroup& group, unsigned lane) {
                const unsigned first = lane / run * run;
                const unsigned end = isPrefix ? lane + (isExclusive ? 0 : 1) : first + run;
                Value result;
                result.fill(step.name == "*" ? 1 : 0);
                bool started = false;
                for (unsigned source = first; source < end; ++source) {
                    if (!group.isActive(source)) continue;
                    const Value& next = group.lanes[source][0];
                    for (unsigned c = 0; c < type.width; ++c) {
                        result[c] = started ? type.wrap(step.compute(type, result[c], next[c])) : next[c];
                    }
                    started = true;
                }
                return result;
            }};
}

Expression shuffleLanes(std::string_view operation, Expression value, Expression amount) {
    struct Shuffle {
        std::string_view name;
        std::string_view sourceText;
        Word (*source)(Word lane, Word amount);
    };
    static constexpr Shuffle shuffles[] = {
        {"shuffle", "{1}", [](Word, Word n) { return n; }},
        {"broadcast", "{1}", [](Word, Word n) { return n; }},
        {"shuffle_xor", "lane ^ {1}", [](Word lane, Word n) { return lane ^ n; }},
        {"shuffle_up", "select(lane, lane - {1}, lane >= {1})",
         [](Word lane, Word n) { return lane >= n ? lane - n : lane; }},
        {"shuffle_down", "select(lane, lane + {1}, lane + {1} < 32)",
         [](Word lane, Word n) { return lane + n < 32 ? lane + n : lane; }},
        {"shuffle_rotate_up", "(lane - {1}) % 32", [](Word lane, Word n) { return (lane - n) % 32; }},
        {"shuffle_rotate_down", "(lane + {1}) % 32", [](Word lane, Word n) { return (lane + n) % 32; }},
    };
    const Shuffle& shuffle = *std::ranges::find(shuffles, operation, &Shuffle::name);
    const Type type = value.type;
    return {type,
            fmt::format("if_active(simd_{}({{0}}, ushort({{1}})), {})", operation, shuffle.sourceText),
            {std::move(value), std::move(amount)},
            {},
            [&shuffle](const SimdGroup& group, unsigned lane) {
                const Word n = group.lanes[lane][1][0];
                if (n >= simdWidth) throw Undefined("a shuffle reaches past its SIMD-group");
                const Word source = shuffle.source(lane, n);
                return group.isActive(source) ? group.lanes[source][0] : Value{};
            }};
}

Expression broadcastFirst(Expression value) {
    const Type type = value.type;
    return {type, "simd_broadcast_first({0})", {std::move(value)}, {}, [](const SimdGroup& group, unsigned) {
                return group.lanes[std::countr_zero(group.active)][0];
            }};
}

Expression ballot(Expression condition) {
    return {uintType,
            "uint(simd_vote::vote_t(simd_ballot({0})))",
            {std::move(condition)},
            {},
            [](const SimdGroup& group, unsigned) {
                Word bits = 0;
                for (unsigned lane = 0; lane < simdWidth; ++lane) {
                    if (group.isActive(lane)) bits |= group.lanes[lane][0][0] << lane;
                }
                return Value{bits};
            }};
}

Expression vote(bool all, Expression condition) {
    Expression result = ballot(std::move(condition));
    result.type = boolType;
    result.format = all ? "simd_all({0})" : "simd_any({0})";
    result.acrossLanes = [all, votes = result.acrossLanes](const SimdGroup& group, unsigned lane) {
        const Word bits = votes(group, lane)[0];
        return Value{all ? bits == group.active : bits != 0};
    };
    return result;
}

Expression isFirstLane() {
    return {boolType, "simd_is_first()", {}, {}, [](const SimdGroup& group, unsigned lane) {
                return Value{lane == static_cast<unsigned>(std::countr_zero(group.active))};
            }};
}

Expression simdgroupProduct(Expression left, Expression right) {
    return {uintType.withWidth(2),
            "matrix_product({0}, {1})",
            {std::move(left), std::move(right)},
            {},
            [](const SimdGroup& group, unsigned lane) {
                Value result{};
                if (group.active != 0xffffffff) return result;
                const auto element = [&](unsigned operand, unsigned row, unsigned column) {
                    const unsigned holder = row % 4 * 2 + row / 4 * 16 + column / 2 % 2 + column / 4 * 8;
                    return group.lanes[holder][operand][column % 2];
                };
                const unsigned row = (lane >> 1 & 3) + 4 * (lane >> 4);
                const unsigned column = 2 * (lane & 1) + 4 * (lane >> 3 & 1);
                for (unsigned e = 0; e < 2; ++e) {
                    for (unsigned k = 0; k < 8; ++k) result[e] += element(0, row, k) * element(1, k, column + e);
                }
                return result;
            }};
}

}  // namespace ingot::random_kernels
