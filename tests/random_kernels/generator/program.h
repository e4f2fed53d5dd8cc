// A random kernel as a tree. Every node carries both its MSL and its meaning, and no part of Ingot supplies either.
#pragma once

#include "random_kernels/generator/machine.h"

#include <functional>
#include <span>

namespace ingot::random_kernels {

using Operands = std::array<Value, 4>;

/// What a cross-lane operation sees.
struct SimdGroup {
    std::span<const Operands> lanes;
    std::uint32_t active = 0;

    [[nodiscard]] bool isActive(unsigned lane) const { return (active >> lane & 1) != 0; }
};

/// With neither function, it is `operand 0 ? operand 1 : operand 2`, and each thread evaluates only its own side.
struct Expression {
    Type type;
    std::string format;  ///< MSL, with `{0}` to `{3}` for the operands.
    std::vector<Expression> operands;
    std::function<Value(Thread&, const Operands&)> perThread;
    std::function<Value(const SimdGroup&, unsigned lane)> acrossLanes;
};

struct Statement;
using Block = std::vector<Statement>;

struct SwitchCase {
    std::vector<std::uint32_t> labels;  ///< Empty for `default`.
};

struct Statement {
    enum class Kind : std::uint8_t { Effect, Call, If, For, While, DoWhile, Switch, Break, Continue, Return, Barrier };

    Kind kind = Kind::Effect;
    /// The condition or selector; or what an effect, a call or a return does first.
    Expression expression;
    /// The two sides of an `if`, a loop's body and then a `for`'s step, or the cases of a `switch`.
    std::vector<Block> blocks;
    std::vector<SwitchCase> cases;
    std::size_t callee = 0;
    std::function<void(Thread&)> afterCall;
};

struct Declaration {
    std::string name;
    std::string text;
};

struct Function {
    std::string name;
    std::string prefix;      ///< Attributes and the return type.
    std::string parameters;  ///< Those of its own, each after a comma.
    std::vector<Declaration> locals;
    Block body;
    Expression exit;  ///< The return at its end.
};

struct Dispatch {
    Extent threads{};
    Extent groupSize{};
    bool countsGroups = false;  ///< Uses `dispatchThreadgroups`; `threads` is then a multiple of `groupSize`.

    [[nodiscard]] Extent groups() const;
};

enum class TileHome : std::uint8_t { ThreadgroupArray, ThreadgroupArgument, DeviceMemory };

/// The kernel binds `input`, `uniforms`, `output`, `zeros` (a word for each thread) and `scratch` (a word for each
/// thread of each full threadgroup) as buffers 0 to 4, and a word for each thread as threadgroup memory 0.
struct Program {
    std::string types;
    std::vector<Function> helpers;
    Function kernel;
    Dispatch dispatch;
    TileHome tileHome = TileHome::ThreadgroupArray;
    std::vector<std::uint32_t> uniforms;
    std::size_t outputWords = 0;
    std::size_t slotCount = 0;
};

constexpr std::uint32_t inputBytes = 1 << 18;

/// The same for every program.
const std::vector<std::uint32_t>& inputWords();
std::vector<std::uint32_t> initialOutput(const Program& program);

/// The same seed gives the same program, and that program has one defined result.
Program generate(std::uint64_t seed);

/// A whole source file, whose kernel is named `program.kernel.name`.
std::string print(const Program& program);

/// Returns what `output` must hold after the dispatch. Throws `Undefined`.
std::vector<std::uint32_t> evaluate(const Program& program);

/// Returns a small program, with a defined result, for which `fails` still holds.
Program shrink(Program program, const std::function<bool(const Program&)>& fails);

}  // namespace ingot::random_kernels
