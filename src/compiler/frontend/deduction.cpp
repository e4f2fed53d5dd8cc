#include "compiler/frontend/deduction.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace ingot::frontend {
namespace {

using clang::QualType;
using clang::TemplateArgument;
using Step = clang::Sema::CodeSynthesisContext;

bool hasSpace(const TemplateArgument& argument) {
    if (argument.getKind() == TemplateArgument::Pack) {
        return llvm::any_of(argument.pack_elements(), hasSpace);
    }
    return argument.getKind() == TemplateArgument::Type && argument.getAsType().hasAddressSpace();
}

/// Those of a function template or a partial specialization; otherwise null.
clang::TemplateParameterList* parametersOf(const clang::Decl* pattern) {
    if (const auto* function = llvm::dyn_cast<clang::FunctionTemplateDecl>(pattern)) {
        return function->getTemplateParameters();
    }
    return llvm::isa<clang::ClassTemplatePartialSpecializationDecl, clang::VarTemplatePartialSpecializationDecl>(
               pattern)
               ? const_cast<clang::TemplateParameterList*>(pattern->getDescribedTemplateParams())
               : nullptr;
}

/// Visits the types, as written, from which a template's arguments are deduced.
class PatternVisitor : public clang::DynamicRecursiveASTVisitor {
public:
    void search(const clang::Decl* pattern) {
        if (const auto* function = llvm::dyn_cast<clang::FunctionTemplateDecl>(pattern)) {
            for (const clang::ParmVarDecl* parameter : function->getTemplatedDecl()->parameters()) {
                if (const clang::TypeSourceInfo* written = parameter->getTypeSourceInfo()) {
                    TraverseTypeLoc(written->getTypeLoc());
                }
            }
            return;
        }
        const auto* type = llvm::dyn_cast<clang::ClassTemplatePartialSpecializationDecl>(pattern);
        const auto* arguments =
            type != nullptr
                ? type->getTemplateArgsAsWritten()
                : llvm::cast<clang::VarTemplatePartialSpecializationDecl>(pattern)->getTemplateArgsAsWritten();
        for (const auto& argument : arguments->arguments()) {
            TraverseTemplateArgumentLoc(argument);
        }
    }
};

/// Finds a `thread T` whose `T` was deduced with an address space.
class ClashFinder final : public PatternVisitor {
public:
    ClashFinder(const ThreadMarks& marks, unsigned depth, llvm::ArrayRef<TemplateArgument> deduced)
        : marks_(marks), depth_(depth), deduced_(deduced) {}

    [[nodiscard]] clang::SourceLocation clash() const { return clash_; }

    bool VisitTemplateTypeParmTypeLoc(clang::TemplateTypeParmTypeLoc use) override {
        if (wasGivenSpace(use.getTypePtr()) && marks_.contains(use.getNameLoc())) {
            clash_ = use.getNameLoc();
        }
        return true;
    }

    // An alias template for `thread T*`.
    bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc use) override {
        const QualType pointee = use.getType()->getPointeeType();
        if (!pointee.isNull() && !pointee.hasAddressSpace() &&
            wasGivenSpace(pointee->getAs<clang::TemplateTypeParmType>())) {
            clash_ = use.getBeginLoc();
        }
        return true;
    }

private:
    bool wasGivenSpace(const clang::TemplateTypeParmType* parameter) const {
        return parameter != nullptr && parameter->getDepth() == depth_ && parameter->getIndex() < deduced_.size() &&
               hasSpace(deduced_[parameter->getIndex()]);
    }

    const ThreadMarks& marks_;
    unsigned depth_;
    llvm::ArrayRef<TemplateArgument> deduced_;
    clang::SourceLocation clash_;
};

/// Finds whether a template parameter is the length of a vector.
class LengthFinder final : public PatternVisitor {
public:
    explicit LengthFinder(const clang::NonTypeTemplateParmDecl& parameter) : parameter_(parameter) {}

    [[nodiscard]] bool found() const { return found_; }

    bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc use) override {
        const auto* type = llvm::dyn_cast<clang::TemplateSpecializationType>(use.getType().getCanonicalType());
        const clang::TemplateDecl* name = type != nullptr ? type->getTemplateName().getAsTemplateDecl() : nullptr;
        if (name == nullptr || name->getQualifiedNameAsString() != "__ingot::vec") {
            return true;
        }
        const TemplateArgument& length = type->template_arguments()[1];
        const auto* reference = length.getKind() == TemplateArgument::Expression
                                    ? llvm::dyn_cast<clang::DeclRefExpr>(length.getAsExpr()->IgnoreParenImpCasts())
                                    : nullptr;
        const auto* named =
            reference != nullptr ? llvm::dyn_cast<clang::NonTypeTemplateParmDecl>(reference->getDecl()) : nullptr;
        found_ |= named != nullptr && named->getDepth() == parameter_.getDepth() &&
                  named->getIndex() == parameter_.getIndex();
        return true;
    }

private:
    const clang::NonTypeTemplateParmDecl& parameter_;
    bool found_ = false;
};

/// Runs after deduction and before Clang checks the arguments. An error raised here only removes the candidate.
class DeductionHook final : public clang::TemplateInstantiationCallback {
public:
    DeductionHook(clang::Sema& sema, const ThreadMarks& marks) : sema_(sema), marks_(marks) {}

    void atTemplateBegin(const clang::Sema&, const Step& step) override {
        clang::TemplateParameterList* parameters =
            step.Kind == Step::DeducedTemplateArgumentSubstitution ? parametersOf(step.Entity) : nullptr;
        if (parameters == nullptr) {
            return;
        }
        for (const auto [parameter, argument] : llvm::zip(*parameters, step.template_arguments())) {
            acceptVectorLength(step, llvm::dyn_cast<clang::NonTypeTemplateParmDecl>(parameter), argument);
        }
        if (llvm::any_of(step.template_arguments(), hasSpace)) {
            ClashFinder finder(marks_, parameters->getDepth(), step.template_arguments());
            finder.search(step.Entity);
            if (finder.clash().isValid()) {
                sema_.Diag(finder.clash(), clang::diag::err_attribute_address_multiple_qualifiers);
            }
        }
    }

    void atTemplateEnd(const clang::Sema&, const Step&) override {
        while (!retyped_.empty() && retyped_.back().nesting >= sema_.CodeSynthesisContexts.size()) {
            retyped_.back().parameter->setType(retyped_.back().type);
            retyped_.pop_back();
        }
    }

    void initialize(const clang::Sema&) override {}
    void finalize(const clang::Sema&) override {}

private:
    struct Retyped {
        clang::NonTypeTemplateParmDecl* parameter;
        QualType type;
        std::size_t nesting;
    };

    /// The library's length is an `int`, and C++ wants the parameter's type to match. So it does, while Clang checks.
    void acceptVectorLength(const Step& step, clang::NonTypeTemplateParmDecl* parameter,
                            const TemplateArgument& argument) {
        if (parameter == nullptr || argument.getKind() != TemplateArgument::Integral ||
            !parameter->getType()->isIntegerType() ||
            clang::ASTContext::hasSameUnqualifiedType(parameter->getType(), argument.getIntegralType())) {
            return;
        }
        LengthFinder finder(*parameter);
        finder.search(step.Entity);
        if (finder.found()) {
            retyped_.push_back({parameter, parameter->getType(), sema_.CodeSynthesisContexts.size()});
            parameter->setType(argument.getIntegralType());
        }
    }

    clang::Sema& sema_;
    const ThreadMarks& marks_;
    std::vector<Retyped> retyped_;
};

}  // namespace

void adaptDeduction(clang::Sema& sema, const ThreadMarks& marks) {
    sema.TemplateInstCallbacks.push_back(std::make_unique<DeductionHook>(sema, marks));
}

}  // namespace ingot::frontend
