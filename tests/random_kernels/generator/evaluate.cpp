// Runs a threadgroup in lock step, with a set of active threads that follows the source's structure. That is the
// definition of where lanes rejoin, and it is one valid schedule of any program without races.
#include "random_kernels/generator/program.h"

#include <algorithm>
#include <bitset>
#include <random>

namespace ingot::random_kernels {
namespace {

using Mask = std::bitset<1024>;

constexpr unsigned maxStatementsPerGroup = 4000;

class GroupRun {
public:
    GroupRun(const Program& program, std::vector<Thread> threads) : program_(program), threads_(std::move(threads)) {
        for (const Thread& thread : threads_) live_.set(thread.index);
    }

    void run() { call(program_.kernel, live_); }

private:
    /// Threads that have jumped, and wait for the others at the jump's target.
    struct Jumps {
        Mask broken;
        Mask continued;
    };

    std::vector<Value> evaluate(const Expression& expression, const Mask& active) {
        if (!expression.perThread && !expression.acrossLanes) return choose(expression, active);
        std::vector<Value> results(threads_.size());
        if (active.none()) return results;

        std::vector<Operands> operands(threads_.size());
        for (std::size_t o = 0; o < expression.operands.size(); ++o) {
            const std::vector<Value> values = evaluate(expression.operands[o], active);
            for (std::size_t t = 0; t < values.size(); ++t) operands[t][o] = values[t];
        }
        for (std::size_t first = 0; first < threads_.size(); first += simdWidth) {
            const SimdGroup group{std::span(operands).subspan(first),
                                  static_cast<std::uint32_t>((active >> first & Mask(0xffffffff)).to_ulong())};
            for (unsigned lane = 0; lane < simdWidth; ++lane) {
                if (!group.isActive(lane)) continue;
                const std::size_t t = first + lane;
                results[t] = expression.perThread ? expression.perThread(threads_[t], operands[t])
                                                  : expression.acrossLanes(group, lane);
            }
        }
        return results;
    }

    std::vector<Value> choose(const Expression& expression, const Mask& active) {
        const Mask chosen = where(expression.operands[0], active);
        const std::vector<Value> ifTrue = evaluate(expression.operands[1], chosen);
        std::vector<Value> results = evaluate(expression.operands[2], active & ~chosen);
        for (std::size_t t = 0; t < results.size(); ++t) {
            if (chosen[t]) results[t] = ifTrue[t];
        }
        return results;
    }

    Mask where(const Expression& condition, const Mask& active) {
        const std::vector<Value> values = evaluate(condition, active);
        Mask holds;
        for (std::size_t t = 0; t < values.size(); ++t) holds[t] = active[t] && values[t][0] != 0;
        return holds;
    }

    void call(const Function& function, Mask active) {
        Jumps none;
        evaluate(function.exit, run(function.body, active, none));
    }

    /// Each of these returns the threads that reach its end.
    Mask run(const Block& block, Mask active, Jumps& jumps) {
        for (const Statement& statement : block) {
            if (active.none()) break;
            active = run(statement, active, jumps);
        }
        return active;
    }

    Mask run(const Statement& statement, const Mask& active, Jumps& jumps) {
        countStep();
        switch (statement.kind) {
            using enum Statement::Kind;
            case Effect:
                evaluate(statement.expression, active);
                return active;
            case Call:
                runCall(statement, active);
                return active;
            case If:
                return runBranch(statement, active, jumps);
            case For:
            case While:
            case DoWhile:
                return runLoop(statement, active);
            case Switch:
                return runSwitch(statement, active, jumps);
            case Break:
                jumps.broken |= active;
                return {};
            case Continue:
                jumps.continued |= active;
                return {};
            case Return:
                evaluate(statement.expression, active);
                if (callDepth_ == 0) live_ &= ~active;
                return {};
            case Barrier:
                if (active != live_) throw Undefined("not every live thread reaches a barrier");
                threads_[0].memory->tile.barrier();
                return active;
        }
        return {};
    }

    Mask runBranch(const Statement& branch, const Mask& active, Jumps& jumps) {
        const Mask taken = where(branch.expression, active);
        const std::array sides{taken, active & ~taken};
        // A side that returns goes first, since a barrier on the other side waits until it has.
        const Block& otherwise = branch.blocks[1];
        const std::size_t first = !otherwise.empty() && otherwise.back().kind == Statement::Kind::Return ? 1 : 0;
        const Mask arrived = run(branch.blocks[first], sides[first], jumps);
        return arrived | run(branch.blocks[1 - first], sides[1 - first], jumps);
    }

    void runCall(const Statement& statement, const Mask& active) {
        evaluate(statement.expression, active);
        ++callDepth_;
        call(program_.helpers[statement.callee], active);
        --callDepth_;
        for (Thread& thread : threads_) {
            if (active[thread.index]) statement.afterCall(thread);
        }
    }

    Mask runLoop(const Statement& loop, Mask active) {
        Mask finished;
        for (bool tests = loop.kind != Statement::Kind::DoWhile; active.any(); tests = true) {
            countStep();
            const Mask staying = tests ? where(loop.expression, active) : active;
            finished |= active & ~staying;
            Jumps jumps;
            active = run(loop.blocks[0], staying, jumps);
            active |= jumps.continued;
            if (loop.kind == Statement::Kind::For) run(loop.blocks[1], active, jumps);
            finished |= jumps.broken;
        }
        return finished;
    }

    Mask runSwitch(const Statement& statement, const Mask& active, Jumps& outer) {
        const std::vector<Value> selectors = evaluate(statement.expression, active);
        std::vector<Mask> entering(statement.cases.size());
        Mask unmatched = active;
        for (std::size_t c = 0; c < entering.size(); ++c) {
            for (std::size_t t = 0; t < selectors.size(); ++t) {
                entering[c][t] = active[t] && std::ranges::count(statement.cases[c].labels, selectors[t][0]) > 0;
            }
            unmatched &= ~entering[c];
        }

        Jumps jumps;
        Mask falling;
        for (std::size_t c = 0; c < entering.size(); ++c) {
            if (statement.cases[c].labels.empty()) std::swap(entering[c], unmatched);
            falling = run(statement.blocks[c], falling | entering[c], jumps);
        }
        outer.continued |= jumps.continued;
        return falling | jumps.broken | unmatched;
    }

    void countStep() {
        if (++steps_ > maxStatementsPerGroup) throw Undefined("the kernel runs too long");
    }

    const Program& program_;
    std::vector<Thread> threads_;
    Mask live_;
    unsigned callDepth_ = 0;
    unsigned steps_ = 0;
};

Extent positionAt(std::uint32_t index, const Extent& extent) {
    return {index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]};
}

std::vector<Thread> makeThreads(const Program& program, const Extent& group, Memories& memory) {
    const auto& [grid, fullSize, countsGroups] = program.dispatch;
    Extent size;
    for (int axis = 0; axis < 3; ++axis)
        size[axis] = std::min(fullSize[axis], grid[axis] - group[axis] * fullSize[axis]);

    std::vector<Thread> threads;
    for (std::uint32_t index = 0; index < volume(size); ++index) {
        Thread thread{.grid = grid, .group = group, .local = positionAt(index, size), .size = size, .index = index};
        for (int axis = 0; axis < 3; ++axis) thread.position[axis] = group[axis] * fullSize[axis] + thread.local[axis];
        thread.id = (thread.position[2] * grid[1] + thread.position[1]) * grid[0] + thread.position[0];
        thread.slots.resize(program.slotCount);
        thread.memory = &memory;
        threads.push_back(std::move(thread));
    }
    return threads;
}

std::vector<std::uint32_t> noise(std::size_t count, std::uint32_t seed) {
    std::mt19937 engine(seed);
    std::vector<std::uint32_t> words(count);
    std::ranges::generate(words, std::ref(engine));
    return words;
}

}  // namespace

Extent Dispatch::groups() const {
    Extent count;
    for (int axis = 0; axis < 3; ++axis) count[axis] = (threads[axis] + groupSize[axis] - 1) / groupSize[axis];
    return count;
}

const std::vector<std::uint32_t>& inputWords() {
    static const std::vector<std::uint32_t> words = noise(inputBytes / 4, 1);
    return words;
}

std::vector<std::uint32_t> initialOutput(const Program& program) {
    return noise(program.outputWords, 2);
}

std::vector<std::uint32_t> evaluate(const Program& program) {
    Memories memory{.input = Memory(inputWords()), .output = Memory(initialOutput(program))};
    const Extent groups = program.dispatch.groups();
    for (std::uint32_t group = 0; group < volume(groups); ++group) {
        memory.tile = Memory::uninitialized(volume(program.dispatch.groupSize));
        GroupRun(program, makeThreads(program, positionAt(group, groups), memory)).run();
    }
    return memory.output.words();
}

}  // namespace ingot::random_kernels
