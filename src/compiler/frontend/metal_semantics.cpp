#include "compiler/frontend/metal_semantics.h"

#include "compiler/frontend/address_spaces.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

namespace ingot::frontend {
namespace {

class Adjuster final : public clang::DynamicRecursiveASTVisitor {
public:
    explicit Adjuster(clang::ASTContext& ast) : ast_(ast) { ShouldWalkTypesOfTypeLocs = false; }

    bool TraverseDecl(clang::Decl* declaration) override {
        if (declaration == nullptr || declaration->isTemplated() || declaration->isInvalidDecl()) {
            return true;
        }
        const unsigned changesBefore = changes_;
        clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
        if (auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration); variable != nullptr && variable->hasInit()) {
            if (variable->isStaticLocal() && variable->getType().getAddressSpace() == threadgroupSpace) {
                initializeAtRunTime(*variable);
            } else if (changes_ != changesBefore && !variable->hasConstantInitialization()) {
                variable->ensureEvaluatedStmt()->WasEvaluated = false;
            }
        }
        return true;
    }

    bool VisitBinaryOperator(clang::BinaryOperator* operation) override {
        if (operation->isInstantiationDependent() || operation->containsErrors() ||
            !operation->getRHS()->getType()->isIntegerType()) {
            return true;
        }
        if (operation->isShiftOp() || operation->isShiftAssignOp()) {
            maskCount(*operation);
        } else if (operation->getOpcode() == clang::BO_Div || operation->getOpcode() == clang::BO_Rem) {
            avoidUndefinedQuotient(*operation);
        }
        return true;
    }

private:
    void maskCount(clang::BinaryOperator& shift) {
        const auto* assignment = llvm::dyn_cast<clang::CompoundAssignOperator>(&shift);
        const clang::QualType type = assignment != nullptr ? assignment->getComputationLHSType() : shift.getType();
        clang::Expr* count = shift.getRHS();
        if (type->isIntegerType() && !isBelow(*count, ast_.getIntWidth(type))) {
            shift.setRHS(combine(clang::BO_And, count, literal(ast_.getIntWidth(type) - 1, count->getType(), *count)));
            ++changes_;
        }
    }

    /// Any value will do for `x / 0` and `MIN / -1`.
    void avoidUndefinedQuotient(clang::BinaryOperator& division) {
        const clang::Expr& right = *division.getRHS();
        clang::Expr::EvalResult divisor;
        clang::Expr::EvalResult dividend;
        if (!right.EvaluateAsInt(divisor, ast_)) {
            return;
        }
        if (divisor.Val.getInt() == 0 ||
            (divisor.Val.getInt().isSigned() && divisor.Val.getInt().isAllOnes() &&
             division.getLHS()->EvaluateAsInt(dividend, ast_) && dividend.Val.getInt().isMinSignedValue())) {
            division.setRHS(literal(1, right.getType(), right));
            ++changes_;
        }
    }

    [[nodiscard]] bool isBelow(const clang::Expr& count, unsigned limit) const {
        const auto* masking = llvm::dyn_cast<clang::BinaryOperator>(count.IgnoreParens());
        const bool isMasked = masking != nullptr && masking->getOpcode() == clang::BO_And;
        const auto bound = (isMasked ? masking->getRHS() : &count)->getIntegerConstantExpr(ast_);
        return bound && bound->ult(limit);
    }

    clang::Expr* literal(unsigned value, clang::QualType type, const clang::Expr& place) {
        return clang::IntegerLiteral::Create(ast_, llvm::APInt(ast_.getIntWidth(type), value), type,
                                             place.getExprLoc());
    }

    clang::Expr* combine(clang::BinaryOperatorKind operation, clang::Expr* left, clang::Expr* right) {
        return clang::BinaryOperator::Create(ast_, left, right, operation, right->getType(), clang::VK_PRValue,
                                             clang::OK_Ordinary, left->getExprLoc(), {});
    }

    /// Clang emits code for an initializer only when it neither has a constant's shape nor evaluates to one.
    void initializeAtRunTime(clang::VarDecl& variable) {
        clang::Expr* value = variable.getInit();
        const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(value);
        if (construction != nullptr && construction->getNumArgs() == 0 && construction->getConstructor()->isTrivial() &&
            !construction->requiresZeroInitialization()) {
            return;
        }
        variable.setInit(combine(clang::BO_Comma, literal(0, ast_.IntTy, *value), value));
        variable.ensureEvaluatedStmt()->WasEvaluated = true;
    }

    clang::ASTContext& ast_;
    unsigned changes_ = 0;
};

}  // namespace

void applyMetalSemantics(clang::Decl& declaration) {
    Adjuster(declaration.getASTContext()).TraverseDecl(&declaration);
}

}  // namespace ingot::frontend
