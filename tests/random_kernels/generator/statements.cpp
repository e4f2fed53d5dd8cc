#include "random_kernels/generator/statements.h"

#include "random_kernels/generator/operators.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingot::random_kernels {
namespace {

using Kind = Statement::Kind;

constexpr int maxNesting = 5;
constexpr int maxLoopNesting = 3;

/// A jump out of a construct that may hold a barrier must be taken by the whole threadgroup.
enum class Jump : std::uint8_t { Never, IfUniform, Always };

struct Context {
    Scope scope;
    bool uniformFlow = false;  ///< Every live thread of the threadgroup is here, or none.
    Jump breaks = Jump::Never;
    Jump continues = Jump::Never;
    Jump returns = Jump::Always;
    bool calls = true;
    std::optional<Access> tileAtomic;
    int nesting = 0;
    int loops = 0;

    [[nodiscard]] bool allows(Jump jump) const {
        return jump == Jump::Always || (jump == Jump::IfUniform && uniformFlow);
    }
    /// For the inside of a branch or loop.
    [[nodiscard]] Context inner(bool uniformCondition) const {
        Context context = *this;
        context.uniformFlow = uniformFlow && uniformCondition;
        ++context.nesting;
        return context;
    }
    [[nodiscard]] Jump jumpRule() const { return uniformFlow ? Jump::IfUniform : Jump::Always; }
    [[nodiscard]] Scope scopeFor(bool uniform) const { return uniform ? scope.asUniform() : scope; }
};

Statement effect(Expression expression) {
    return {Kind::Effect, std::move(expression)};
}

Block operator+(Block first, const Block& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

class FunctionGenerator {
public:
    FunctionGenerator(Workshop& workshop, unsigned statements)
        : workshop_(workshop),
          random_(workshop.random),
          features_(workshop.features),
          expressions_(workshop.random, workshop.features, workshop.program),
          budget_(statements) {}

    Function helper(Signature& signature) {
        function_.name = fmt::format("helper{}", workshop_.signatures.size());
        signature.hasBarriers = features_.barriers && random_.percent(50);
        signature.firstSlot = workshop_.program.slotCount;
        signature.parameters = {allocate({.name = "a", .type = uintType, .isUniform = true}),
                                allocate({.name = "b", .type = expressions_.type()}),
                                allocate({.name = "c", .type = expressions_.type()})};
        variables_.assign(signature.parameters.begin(), signature.parameters.end());
        result_ = signature.result = allocate({.type = expressions_.type()});
        function_.prefix =
            (random_.percent(20) ? "__attribute__((noinline)) static " : "static ") + result_->type.name();
        function_.parameters =
            fmt::format(", uint a, {} b, thread {}& c", variables_[1].type.name(), variables_[2].type.name());

        Context context = topContext(signature.hasBarriers);
        context.returns = context.jumpRule();
        fill(context);
        signature.endSlot = workshop_.program.slotCount;
        return std::move(function_);
    }

    Function kernel() {
        if (features_.barriers) {
            Context context = topContext(true);
            context.scope.tileIsStable = false;
            function_.body = {effect(assign(tileElement(indexInGroup()), value(context.scope, uintType))),
                              {Kind::Barrier}};
        }
        fill(topContext(true));
        return std::move(function_);
    }

private:
    Context topContext(bool uniformFlow) {
        return {.scope = {.variables = &variables_,
                          .crossLane = features_.crossLane,
                          .tileIsStable = features_.barriers,
                          .owned = &workshop_.owned},
                .uniformFlow = uniformFlow};
    }

    void fill(const Context& context) {
        declareLocals();
        Block& body = function_.body;
        for (const Variable& variable : variables_) {
            if (variable.length == 0 && !variable.isUniform && random_.percent(variables_.size() > 8 ? 30 : 70)) {
                body.push_back(
                    effect(assign(variablePlace(variable),
                                  expressions_.value(context.scopeFor(random_.percent(40)), variable.type, 1))));
            }
        }
        while (budget_ > 0) body = std::move(body) + statement(context);
        for (const Variable& variable : variables_) {
            if (!variable.isCounter || random_.percent(30))
                body.push_back(observe(read(expressions_.place(context.scope, variable, 0))));
        }
        function_.exit = leave(context);
    }

    Variable allocate(Variable variable) {
        variable.slot = workshop_.program.slotCount;
        workshop_.program.slotCount += std::max(variable.length, 1U);
        return variable;
    }

    Variable declare(Variable variable) {
        variable.name += std::to_string(variables_.size());
        const std::string type = variable.type.name();
        function_.locals.push_back(
            {variable.name, variable.length > 0 ? fmt::format("{} {}[{}] = {{}};", type, variable.name, variable.length)
                                                : fmt::format("{0} {1} = {0}(0);", type, variable.name)});
        return variables_.emplace_back(allocate(variable));
    }

    void declareLocals() {
        declare({.name = "u", .type = uintType, .isUniform = true});
        for (unsigned count = random_.between(1, 3); count > 0; --count)
            declare({.name = "v", .type = expressions_.type()});
        if (random_.percent(30))
            declare({.name = "array", .type = expressions_.type(), .length = random_.between(2, 9)});
        if (workshop_.record.empty() || random_.percent(40)) return;
        for (const char* name : {"first", "second"}) {
            function_.locals.push_back({name, fmt::format("Record {} = {{}};", name)});
            records_.push_back(workshop_.program.slotCount);
            for (const auto& [field, type, length] : workshop_.record) {
                variables_.push_back(
                    allocate({.name = fmt::format("{}.{}", name, field), .type = type, .length = length}));
            }
        }
    }

    Expression value(const Scope& scope, Type type) {
        return expressions_.value(scope, type, random_.pick({1, 1, 2, 2, 3}));
    }

    Statement observe(const Expression& seen) {
        const Place hash = variablePlace(workshop_.hash);
        return effect(assign(hash, binary("+", binary("*", read(hash), number(31)), digest(seen))));
    }

    Expression leave(const Context& context) {
        Expression leaving = result_ ? assign(variablePlace(*result_), value(context.scope, result_->type))
                                     : assign(elementPlace({&Memories::output, "output", uintType}, threadId()),
                                              read(variablePlace(workshop_.hash)));
        leaving.format = result_ ? "return {1}" : leaving.format + "; return";
        return leaving;
    }

    Block block(const Context& context) {
        Block result;
        for (unsigned count = random_.between(1, 3); count > 0; --count)
            result = std::move(result) + statement(context);
        return result;
    }

    Block statement(const Context& context) {
        const bool nests = --budget_ > 0 && context.nesting < maxNesting;
        const bool synchronizes = features_.barriers && context.uniformFlow;
        const bool jumps = context.allows(context.breaks) || context.allows(context.continues);
        return random_.oneOf<Block>({
            {16, [&] { return Block{assignment(context)}; }},
            {12, [&] { return Block{observe(value(context.scope, expressions_.type()))}; }},
            {8, [&] { return Block{store(context)}; }},
            {when(context.scope.crossLane, 5), [&] { return Block{observe(ballot(literal(boolType, 1)))}; }},
            {2, [&] { return Block{storeByOneThread(context)}; }},
            {when(features_.atomics, 4), [&] { return Block{atomic(context)}; }},
            {when(context.tileAtomic.has_value(), 20), [&] { return Block{tileAtomic(context)}; }},
            {when(!records_.empty(), 2), [&] { return Block{copyRecord()}; }},
            {when(context.calls && !workshop_.signatures.empty(), 8), [&] { return call(context); }},
            {when(nests, 16), [&] { return Block{branch(context, false)}; }},
            {when(nests && jumps, 12), [&] { return Block{branch(context, true)}; }},
            {when(nests && context.loops < maxLoopNesting, 14), [&] { return loop(context); }},
            {when(nests, 4), [&] { return Block{switchStatement(context)}; }},
            {when(nests && synchronizes, 18), [&] { return tileUpdate(context); }},
            {when(nests && synchronizes && !result_, 3), [&] { return Block{branchOfSurvivors(context)}; }},
            {when(synchronizes, 3), [&] { return Block{{Kind::Barrier}}; }},
        });
    }

    template <class Predicate>
    std::optional<Variable> pickVariable(Predicate suits) {
        std::vector<Variable> suitable;
        std::ranges::copy_if(variables_, std::back_inserter(suitable),
                             [&](const Variable& variable) { return !variable.isCounter && suits(variable); });
        return suitable.empty() ? std::nullopt : std::optional(random_.pick(suitable));
    }

    Statement assignment(const Context& context) {
        const Variable variable = *pickVariable([&](const Variable& v) { return !v.isUniform || context.uniformFlow; });
        // A uniform value assigned under divergence is the classic way to fool a uniformity analysis.
        const Scope scope = context.scopeFor(variable.isUniform || random_.percent(30));
        Place place = expressions_.place(context.scope, variable, 1);
        if (place.type.width > 1 && random_.percent(30)) place = componentPlace(place, random_.below(place.type.width));
        Expression assigned = value(scope, place.type);
        if (!place.type.scalar.isFloat && random_.percent(50)) assigned = binary("+", read(place), std::move(assigned));
        return effect(assign(std::move(place), std::move(assigned)));
    }

    Statement store(const Context& context) {
        const Place place =
            context.scope.owned == &workshop_.owned ? random_.pick(workshop_.owned) : context.scope.owned->back();
        return effect(assign(place, value(context.scope, place.type)));
    }

    Statement storeByOneThread(const Context& context) {
        const std::uint32_t id = random_.below(volume(workshop_.program.dispatch.threads));
        const Statement body =
            effect(assign(elementPlace(workshop_.singles, number(id)), value(context.scope, uintType)));
        return {Kind::If, compare("==", threadId(), number(id)), {{body}, {}}};
    }

    Statement atomic(const Context& context) {
        const unsigned which = random_.below(std::size(atomicOperations));
        Expression operand = value(context.scope, uintType);
        if (random_.percent(30)) {
            const Place hash = variablePlace(workshop_.hash);
            Expression old =
                atomicUpdate(atomicOperations[which], "device", workshop_.owned.front(), std::move(operand));
            return effect(assign(hash, binary("^", read(hash), std::move(old))));
        }
        const Expression at =
            expressions_.below(context.scopeFor(random_.percent(30)), number(countersPerOperation), 1);
        return effect(
            atomicUpdate(atomicOperations[which], "device",
                         elementPlace(workshop_.counters, binary("+", at, number(which * countersPerOperation))),
                         std::move(operand)));
    }

    static Place tileElement(Expression subscript) {
        return elementPlace({&Memories::tile, "tile", uintType}, std::move(subscript));
    }

    Statement tileAtomic(const Context& context) {
        const char* space = workshop_.program.tileHome == TileHome::DeviceMemory ? "device" : "threadgroup";
        const Expression limit = binary("min", groupThreadCount(),
                                        expressions_.constant(random_.pick({Magnitude::Tiny, Magnitude::Arbitrary})));
        return effect(atomicUpdate(*context.tileAtomic, space, tileElement(expressions_.below(context.scope, limit, 1)),
                                   value(context.scope, uintType)));
    }

    /// Between two barriers, each thread either has one element of the tile to itself, or all apply one atomic.
    Block tileUpdate(const Context& outer) {
        Context context = outer.inner(false);
        context.breaks = context.continues = Jump::Never;
        context.calls = context.scope.tileIsStable = false;
        std::vector<Place> owned = workshop_.owned;
        Block update;
        if (features_.atomics && random_.percent(30)) {
            context.tileAtomic = atomicOperations[random_.below(std::size(atomicOperations))];
            update = {tileAtomic(context)};
        } else {
            const Expression count = groupThreadCount();
            owned.push_back(tileElement(random_.pick(
                {indexInGroup(), indexInGroup(), binary("-", binary("-", count, number(1)), indexInGroup()),
                 binary("%", binary("+", indexInGroup(), expressions_.constant(Magnitude::Small)), count)})));
            context.scope.owned = &owned;
            update = {store(context)};
        }
        if (random_.percent(50)) update = block(context) + update;
        const Block barrier{{Kind::Barrier}};
        return barrier + update + barrier;
    }

    Statement copyRecord() {
        const unsigned to = random_.below(2);
        const auto copy = [target = records_[to], source = records_[1 - to], size = records_[1] - records_[0]](
                              Thread& thread, const Operands&) {
            std::copy_n(thread.slots.begin() + source, size, thread.slots.begin() + target);
            return Value{};
        };
        return effect({{}, to == 0 ? "first = second" : "second = first", {}, copy});
    }

    Block call(const Context& context) {
        const std::size_t callee = random_.below(workshop_.signatures.size());
        const Signature signature = workshop_.signatures[callee];
        if (signature.hasBarriers && !context.uniformFlow) return {};
        const auto variableOf = [&](Type type) {
            const auto found =
                pickVariable([&](const Variable& v) { return v.type == type && !v.isUniform && v.length == 0; });
            return found ? *found : declare({.name = "v", .type = type});
        };
        const Variable referred = variableOf(signature.parameters[2].type);
        const Variable target = variableOf(signature.result.type);

        const auto enter = [=](Thread& thread, const Operands& in) {
            std::fill(thread.slots.begin() + signature.firstSlot, thread.slots.begin() + signature.endSlot, Value{});
            thread.slots[signature.parameters[0].slot] = in[0];
            thread.slots[signature.parameters[1].slot] = in[1];
            thread.slots[signature.parameters[2].slot] = thread.slots[referred.slot];
            return Value{};
        };
        return {{.kind = Kind::Call,
                 .expression = {{},
                                fmt::format("{} = helper{}(ARGUMENTS, {{0}}, {{1}}, {})", target.name, callee,
                                            referred.name),
                                {value(context.scope.asUniform(), uintType),
                                 value(context.scope, signature.parameters[1].type)},
                                enter},
                 .callee = callee,
                 .afterCall = [=](Thread& thread) {
                     thread.slots[referred.slot] = thread.slots[signature.parameters[2].slot];
                     thread.slots[target.slot] = thread.slots[signature.result.slot];
                 }}};
    }

    /// Empty where no jump is allowed.
    Block jump(const Context& context) {
        return random_.oneOf<Block>({
            {when(context.allows(context.breaks), 10), [&] { return Block{{Kind::Break}}; }},
            {when(context.allows(context.continues), 8), [&] { return Block{{Kind::Continue}}; }},
            {when(context.allows(context.returns), 4), [&] { return Block{{Kind::Return, leave(context)}}; }},
            {1, [&] { return Block{}; }},
        });
    }

    bool chooseUniform(const Context& context) {
        return random_.percent(features_.barriers && context.uniformFlow ? 55 : 25);
    }

    Statement branch(const Context& outer, bool jumps) {
        const bool uniform = chooseUniform(outer) || (jumps && outer.breaks == Jump::IfUniform);
        const Context context = outer.inner(uniform);
        const auto side = [&](unsigned jumpChance) {
            const Block body = jumps && random_.percent(40) ? Block{} : block(context);
            return random_.percent(jumpChance) ? body + jump(context) : body;
        };
        return {Kind::If,
                expressions_.condition(outer.scopeFor(uniform), 1),
                {side(jumps ? 100 : 20), random_.percent(jumps ? 15 : 45) ? side(15) : Block{}}};
    }

    /// The threads on one side return from the kernel, so those on the other may still meet at barriers.
    Statement branchOfSurvivors(const Context& outer) {
        Context leaving = outer.inner(false);
        leaving.breaks = leaving.continues = Jump::Never;
        const Context staying = outer.inner(true);
        Statement result{
            Kind::If,
            expressions_.condition(outer.scope, 1),
            {tileUpdate(staying) + block(staying), block(leaving) + Block{{Kind::Return, leave(leaving)}}}};
        if (random_.percent(50)) std::swap(result.blocks[0], result.blocks[1]);
        return result;
    }

    /// Lanes take it in different iterations, and note who is with them. In plain IR, that lies outside the loop.
    Statement staggeredJump(const Context& outer, Expression counter) {
        const Context context = outer.inner(false);
        const Expression turn =
            binary("+", std::move(counter), random_.percent(50) ? threadId() : value(context.scope, uintType));
        const Expression seen = context.scope.crossLane ? ballot(literal(boolType, 1)) : value(context.scope, uintType);
        return {Kind::If,
                compare("==", binary("%", turn, number(random_.pick({3, 5}))), number(0)),
                {Block{observe(seen)} + jump(context), {}}};
    }

    Block loop(const Context& outer) {
        const bool uniformBounds = chooseUniform(outer) || random_.percent(25);
        Context context = outer.inner(uniformBounds && random_.percent(features_.barriers ? 75 : 30));
        context.breaks = context.continues = context.jumpRule();
        ++context.loops;
        const Scope scope = outer.scopeFor(uniformBounds);
        const Place counter = variablePlace(
            declare({.name = "i", .type = uintType, .isUniform = context.uniformFlow, .isCounter = true}));

        const std::uint32_t trips = random_.between(2, 7 - context.loops);
        const std::uint32_t stride = random_.percent(80) ? 1 : random_.pick({2, 3, 32});
        const bool startsAtZero = stride == 1 && random_.percent(80);
        const Block start{
            effect(assign(counter, startsAtZero ? number(0) : expressions_.below(scope, number(stride + 1), 0)))};
        const Block step{effect(assign(counter, binary("+", read(counter), number(stride))))};
        Expression goesOn = compare(
            "<", read(counter),
            random_.oneOf<Expression>({
                {2, [&] { return number(trips * stride); }},
                {1, [&] { return binary("*", expressions_.constant(Magnitude::Tiny), number(stride)); }},
                {3,
                 [&] {
                     return binary("+", expressions_.below(scope, number(trips * stride), 1), number(random_.below(3)));
                 }},
            }));
        if (random_.percent(15)) goesOn = shortCircuit(true, std::move(goesOn), expressions_.condition(scope, 1));

        Block body = block(context);
        if (!context.uniformFlow && random_.percent(60)) body.push_back(staggeredJump(context, read(counter)));
        if (random_.percent(50)) body = std::move(body) + statement(context);
        return start + Block{random_.oneOf<Statement>({
                           {5, [&] { return Statement{Kind::For, goesOn, {body, step}}; }},
                           {2, [&] { return Statement{Kind::While, goesOn, {step + body}}; }},
                           {2, [&] { return Statement{Kind::DoWhile, goesOn, {step + body}}; }},
                           {1,
                            [&] {
                                const Block exit{{Kind::If, negate(goesOn), {{{Kind::Break}}, {}}}};
                                return Statement{Kind::While, literal(boolType, 1), {exit + step + body}};
                            }},
                       })};
    }

    Statement switchStatement(const Context& outer) {
        const bool uniform = chooseUniform(outer);
        Context context = outer.inner(uniform);
        context.breaks = context.jumpRule();
        const unsigned count = random_.between(2, 4);
        const unsigned defaultAt = random_.below(count + 1);
        Statement result{Kind::Switch, expressions_.below(outer.scopeFor(uniform), number(count + 2), 1)};

        std::uint32_t label = 0;
        bool fallsIn = false;
        for (unsigned c = 0; c < count; ++c) {
            SwitchCase& next = result.cases.emplace_back();
            while (c != defaultAt && (next.labels.empty() || random_.percent(20))) next.labels.push_back(label++);
            // Nothing says whether lanes that fall into a case meet those that jump to it.
            Context inside = context;
            if (fallsIn && !uniform) inside.scope.crossLane = inside.calls = false;
            fallsIn = random_.percent(25);
            const Block ending =
                fallsIn ? Block{} : (random_.percent(25) ? jump(inside) : Block{}) + Block{{Kind::Break}};
            result.blocks.push_back(block(inside) + ending);
        }
        return result;
    }

    Workshop& workshop_;
    Random& random_;
    const Features& features_;
    ExpressionGenerator expressions_;
    int budget_;
    Function function_;
    std::vector<Variable> variables_;
    std::vector<std::size_t> records_;  ///< Their first slots.
    std::optional<Variable> result_;    ///< Absent in the kernel.
};

}  // namespace

void addHelper(Workshop& workshop, unsigned statements) {
    Signature signature;
    workshop.program.helpers.push_back(FunctionGenerator(workshop, statements).helper(signature));
    workshop.signatures.push_back(signature);
}

void addKernel(Workshop& workshop, unsigned statements) {
    workshop.program.kernel = FunctionGenerator(workshop, statements).kernel();
}

}  // namespace ingot::random_kernels
