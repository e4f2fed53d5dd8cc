#include "compiler/frontend/language_rules.h"

#include "compiler/frontend/attributes.h"
#include "compiler/frontend/diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

namespace ingot::frontend {
namespace {

using clang::QualType;

/// From this version, a pointer with no address space is generic.
constexpr std::uint32_t genericPointersVersion = 410;
constexpr std::uint64_t maxVariableBytes = std::uint64_t{64} << 20;

class RuleChecker final : public clang::DynamicRecursiveASTVisitor {
public:
    RuleChecker(clang::ASTContext& ast, const ThreadMarks& threadMarks, bool requiresSpaces)
        : ast_(ast), threadMarks_(threadMarks), requiresSpaces_(requiresSpaces) {}

    bool VisitExplicitCastExpr(clang::ExplicitCastExpr* cast) override {
        const QualType to = cast->getTypeAsWritten();
        QualType from = cast->getSubExprAsWritten()->getType();
        if (to->isDependentType() || from->isDependentType()) {
            return true;
        }
        if (to->isPointerType() && from->isPointerType()) {
            from = from->getPointeeType();
        } else if (!(to->isPointerType() && from->isArrayType()) && !to->isReferenceType()) {
            return true;
        }
        const clang::LangAS source = spaceOf(from);
        const clang::LangAS target = spaceOf(to->getPointeeType());
        if (source != target && source != genericSpace && target != genericSpace) {
            error(cast->getBeginLoc(),
                  fmt::format("a cast cannot change the address space from '{}' to '{}'", nameOfSpace(source),
                              nameOfSpace(target)),
                  cast->getSourceRange());
        }
        return true;
    }

    bool VisitPointerTypeLoc(clang::PointerTypeLoc pointer) override {
        return requireSpace(pointer.getPointeeLoc(), pointer.getStarLoc(), "pointer");
    }

    bool VisitReferenceTypeLoc(clang::ReferenceTypeLoc reference) override {
        return requireSpace(reference.getPointeeLoc(), reference.getSigilLoc(), "reference");
    }

    bool VisitFloatingLiteral(clang::FloatingLiteral* literal) override {
        if (ast_.getTypeSize(literal->getType()) > ast_.getTypeSize(ast_.FloatTy)) {
            error(literal->getLocation(), "Metal has no floating-point type wider than 'float'");
        }
        return true;
    }

    bool VisitVarDecl(clang::VarDecl* variable) override {
        const QualType type = variable->getType();
        if (llvm::isa<clang::ParmVarDecl>(variable) || variable->isInvalidDecl() || type->isDependentType() ||
            type->isUndeducedType() || variable->isTemplated()) {
            return true;
        }
        checkSize(*variable);
        if (type->isReferenceType()) {
            checkBinding(*variable);
        } else if (variable->hasGlobalStorage()) {
            checkStaticVariable(*variable);
        }
        return true;
    }

private:
    void error(clang::SourceLocation place, const std::string& message, clang::SourceRange range = {}) {
        if (!ast_.getSourceManager().isInSystemMacro(place)) {
            reportError(ast_.getDiagnostics(), place, message, range);
        }
    }

    [[nodiscard]] clang::LangAS spaceOf(QualType type) const { return ast_.getBaseElementType(type).getAddressSpace(); }

    [[nodiscard]] bool isMarkedThread(clang::TypeLoc type) const {
        // The declarator's parts are outside the words that name the type.
        while (type.getAs<clang::ParenTypeLoc>() || type.getAs<clang::ArrayTypeLoc>() ||
               type.getAs<clang::QualifiedTypeLoc>() || type.getAs<clang::AttributedTypeLoc>()) {
            type = type.getNextTypeLoc();
        }
        if (threadMarks_.contains(type.getEndLoc()) ||
            (!type.getAs<clang::PointerTypeLoc>() && threadMarks_.contains(type.getBeginLoc()))) {
            return true;
        }
        const auto* alias = type.getType()->getAs<clang::TypedefType>();
        const clang::TypeSourceInfo* aliased = alias != nullptr ? alias->getDecl()->getTypeSourceInfo() : nullptr;
        return aliased != nullptr && isMarkedThread(aliased->getTypeLoc());
    }

    bool requireSpace(clang::TypeLoc pointee, clang::SourceLocation sigil, const char* kind) {
        const QualType type = pointee.getType();
        // A template's argument, `auto` or `decltype` may bring a space with it.
        const bool isExempt = !requiresSpaces_ || type->isDependentType() || type->getContainedAutoType() != nullptr ||
                              type->getAs<clang::DecltypeType>() != nullptr || type->isFunctionType() ||
                              type->isReferenceType();
        if (!isExempt && spaceOf(type) == threadSpace && !isMarkedThread(pointee)) {
            error(sigil, fmt::format("a {} type must have an explicit address space: 'device', 'constant', "
                                     "'threadgroup' or 'thread'",
                                     kind));
        }
        return true;
    }

    /// `thread auto& r = device_value` deduces the other space.
    void checkBinding(const clang::VarDecl& reference) {
        const clang::LangAS space = spaceOf(reference.getType()->getPointeeType());
        if (reference.getTypeSourceInfo() == nullptr || space == threadSpace || space == genericSpace) {
            return;
        }
        const auto written = reference.getTypeSourceInfo()->getTypeLoc().getAs<clang::ReferenceTypeLoc>();
        if (written && isMarkedThread(written.getPointeeLoc())) {
            error(reference.getLocation(),
                  fmt::format("a 'thread' reference cannot bind to a value in '{}' memory", nameOfSpace(space)));
        }
    }

    void checkSize(const clang::VarDecl& variable) {
        if (variable.getType()->isIncompleteType()) {
            return;
        }
        if (variable.getType()->isVariableArrayType()) {
            error(variable.getLocation(), "the size of an array must be a constant expression");
        } else if (const std::uint64_t bytes = ast_.getTypeSizeInChars(variable.getType()).getQuantity();
                   bytes > maxVariableBytes) {
            error(variable.getLocation(), fmt::format("'{}' takes {} bytes, and the limit for a variable is {}",
                                                      variable.getNameAsString(), bytes, maxVariableBytes));
        }
    }

    void checkStaticVariable(const clang::VarDecl& variable) {
        const clang::LangAS space = spaceOf(variable.getType());
        if (space == threadgroupSpace || findBuiltinInput(variable) != nullptr) {
            return;
        }
        const bool isScopedConstant =
            (variable.isStaticLocal() || variable.isStaticDataMember()) && variable.getType().isConstQualified();
        if (space != constantSpace && !variable.isConstexpr() && !isScopedConstant) {
            error(variable.getLocation(), fmt::format("a {} variable must be in the 'constant' address space",
                                                      variable.isStaticLocal() ? "static" : "program-scope"));
        } else if (variable.isStaticLocal() && variable.hasInit() && !variable.hasConstantInitialization() &&
                   variable.evaluateValue() == nullptr) {
            error(variable.getLocation(), "a static variable in a function needs a constant initializer");
        }
    }

    clang::ASTContext& ast_;
    const ThreadMarks& threadMarks_;
    bool requiresSpaces_;
};

}  // namespace

void checkLanguageRules(clang::Decl& declaration, const ThreadMarks& threadMarks, std::uint32_t languageVersion) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    const bool isInstantiation = (function != nullptr && function->isTemplateInstantiation()) ||
                                 (variable != nullptr && variable->getTemplateInstantiationPattern() != nullptr);
    const bool requiresSpaces = !isInstantiation && languageVersion < genericPointersVersion;
    RuleChecker(declaration.getASTContext(), threadMarks, requiresSpaces).TraverseDecl(&declaration);
}

}  // namespace ingot::frontend
