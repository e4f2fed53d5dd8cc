// Greedy shrinking: tries one edit after another, and keeps each that leaves a defined program which still fails.
#include "random_kernels/generator/operators.h"

namespace ingot::random_kernels {
namespace {

class Shrinker {
public:
    Shrinker(Program& program, const std::function<bool(const Program&)>& fails)
        : program_(program), fails_(fails), text_(print(program)) {}

    /// Returns whether anything got smaller.
    bool pass(bool expressionsToo) {
        const std::size_t before = text_.size();
        expressionsToo_ = expressionsToo;
        shrink(program_.kernel);
        for (Function& helper : program_.helpers) shrink(helper);
        return text_.size() < before;
    }

private:
    template <class Node>
    bool tryReplacing(Node& node, Node replacement) {
        std::swap(node, replacement);
        std::string text = print(program_);
        if (text.size() < text_.size() && isDefined() && fails_(program_)) {
            text_ = std::move(text);
            return true;
        }
        std::swap(node, replacement);
        return false;
    }

    [[nodiscard]] bool isDefined() const {
        try {
            evaluate(program_);
            return true;
        } catch (const Undefined&) {
            return false;
        }
    }

    void shrink(Function& function) {
        shrink(function.body);
        shrinkOperands(function.exit);
    }

    void shrink(Block& block) {
        for (std::size_t count = block.size(); count > 0; count /= 2) {
            for (std::size_t end = block.size(); end >= count; end -= count) {
                trySplicing(block, end - count, count, {});
            }
        }
        for (std::size_t at = 0; at < block.size(); ++at) {
            if (tryUnwrapping(block, at) && at == block.size()) break;
            for (Block& inner : block[at].blocks) shrink(inner);
            if (block[at].blocks.empty()) {
                shrinkOperands(block[at].expression);
            } else {
                shrink(block[at].expression);
            }
        }
    }

    bool trySplicing(Block& block, std::size_t at, std::size_t count, const Block& replacement) {
        Block edited = block;
        edited.insert(edited.erase(edited.begin() + at, edited.begin() + at + count), replacement.begin(),
                      replacement.end());
        return tryReplacing(block, std::move(edited));
    }

    bool tryUnwrapping(Block& block, std::size_t at) {
        const Statement statement = block[at];
        for (const Block& inner : statement.blocks) {
            const bool losesTarget = statement.kind != Statement::Kind::If && jumpsOut(inner);
            if (!losesTarget && trySplicing(block, at, 1, inner)) return true;
        }
        return false;
    }

    static bool jumpsOut(const Block& block) {
        using enum Statement::Kind;
        for (const Statement& statement : block) {
            if (statement.kind == Break || statement.kind == Continue) return true;
            if (statement.kind != If && statement.kind != Switch) continue;
            for (const Block& inner : statement.blocks) {
                if (jumpsOut(inner)) return true;
            }
        }
        return false;
    }

    void shrink(Expression& expression) {
        if (!expressionsToo_ || expression.operands.empty()) return;
        if (tryReplacing(expression, literal(expression.type, 1))) return;
        for (std::size_t o = 0; o < expression.operands.size(); ++o) {
            if (expression.operands[o].type == expression.type && tryReplacing(expression, expression.operands[o])) {
                shrink(expression);
                return;
            }
        }
        shrinkOperands(expression);
    }

    void shrinkOperands(Expression& expression) {
        for (Expression& operand : expression.operands) shrink(operand);
    }

    Program& program_;
    const std::function<bool(const Program&)>& fails_;
    std::string text_;
    bool expressionsToo_ = false;
};

}  // namespace

Program shrink(Program program, const std::function<bool(const Program&)>& fails) {
    Shrinker shrinker(program, fails);
    for (const bool expressionsToo : {false, true}) {
        while (shrinker.pass(expressionsToo)) {
        }
    }
    return program;
}

}  // namespace ingot::random_kernels
