#include "compiler/frontend/address_spaces.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

#include <algorithm>
#include <array>

namespace ingot::frontend {
namespace {

using clang::QualType;

struct NamedSpace {
    const char* keyword;
    clang::LangAS space;
};

constexpr auto namedSpaces = std::to_array<NamedSpace>({{"thread", threadSpace},
                                                        {"device", deviceSpace},
                                                        {"constant", constantSpace},
                                                        {"threadgroup", threadgroupSpace},
                                                        {"__generic", genericSpace}});

void qualifyThis(clang::CXXMethodDecl& method, clang::LangAS space) {
    clang::ASTContext& ast = method.getASTContext();
    const auto* prototype = method.getType()->castAs<clang::FunctionProtoType>();
    auto info = prototype->getExtProtoInfo();
    info.TypeQuals.setAddressSpace(space);
    if (!llvm::isa<clang::CXXConstructorDecl>(method)) {
        if (space == constantSpace) {
            info.TypeQuals.addConst();
        }
        // Clang compares the space of a thread object with the method's only when their other qualifiers differ.
        info.TypeQuals.addRestrict();
    }
    const auto retype = [&](QualType) {
        return ast.getFunctionType(prototype->getReturnType(), prototype->getParamTypes(), info);
    };
    method.setType(ast.adjustType(method.getType(), retype));
    // Template instantiation starts from the type as written.
    if (clang::TypeSourceInfo* written = method.getTypeSourceInfo()) {
        written->overrideType(ast.adjustType(written->getType(), retype));
    }
}

/// The attributes that the token rewriter adds. They act on a declaration before Clang checks it.
class DeclarationAttributes final : public clang::ParsedAttrInfo {
public:
    DeclarationAttributes() {
        static constexpr auto names = std::to_array<Spelling>({{clang::ParsedAttr::AS_GNU, "msl_shared"},
                                                               {clang::ParsedAttr::AS_GNU, "msl_extern"},
                                                               {clang::ParsedAttr::AS_GNU, "msl_this"}});
        Spellings = names;
        OptArgs = 1;
    }

    AttrHandling handleDeclAttribute(clang::Sema&, clang::Decl* declaration,
                                     const clang::ParsedAttr& attribute) const override {
        const llvm::StringRef name = attribute.getAttrName()->getName();
        if (name == "msl_this") {
            applyToMethod(llvm::dyn_cast<clang::CXXMethodDecl>(declaration), attribute);
        } else if (auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) {
            if (name == "msl_extern" && variable->isFileVarDecl()) {
                variable->setStorageClass(clang::SC_Extern);
            } else if (variable->isLocalVarDecl() && variable->getType().getAddressSpace() == threadgroupSpace) {
                variable->setStorageClass(clang::SC_Static);
            }
        }
        return AttributeApplied;
    }

private:
    static void applyToMethod(clang::CXXMethodDecl* method, const clang::ParsedAttr& attribute) {
        if (method == nullptr || attribute.getNumArgs() != 1 || !attribute.isArgExpr(0)) {
            return;
        }
        if (const auto* keyword = llvm::dyn_cast<clang::StringLiteral>(attribute.getArgAsExpr(0))) {
            qualifyThis(*method, spaceNamed(keyword->getString()).value_or(threadSpace));
        }
    }
};

const clang::ParsedAttrInfoRegistry::Add<DeclarationAttributes> registration("msl", "");

bool hasSpace(const clang::TemplateArgument& argument) {
    if (argument.getKind() == clang::TemplateArgument::Pack) {
        return llvm::any_of(argument.pack_elements(), hasSpace);
    }
    return argument.getKind() == clang::TemplateArgument::Type && argument.getAsType().hasAddressSpace();
}

/// Looks through a template's parameters, as written, for a `thread T` whose `T` was deduced with a space.
class ClashFinder final : public clang::DynamicRecursiveASTVisitor {
public:
    ClashFinder(const ThreadMarks& marks, llvm::ArrayRef<clang::TemplateArgument> deduced)
        : marks_(marks), deduced_(deduced) {}

    clang::SourceLocation find(const clang::Decl* pattern) {
        if (const auto* function = llvm::dyn_cast<clang::FunctionTemplateDecl>(pattern)) {
            depth_ = function->getTemplateParameters()->getDepth();
            for (const clang::ParmVarDecl* parameter : function->getTemplatedDecl()->parameters()) {
                if (const clang::TypeSourceInfo* written = parameter->getTypeSourceInfo()) {
                    TraverseTypeLoc(written->getTypeLoc());
                }
            }
        } else if (const auto* type = llvm::dyn_cast<clang::ClassTemplatePartialSpecializationDecl>(pattern)) {
            searchSpecialization(*type);
        } else if (const auto* variable = llvm::dyn_cast<clang::VarTemplatePartialSpecializationDecl>(pattern)) {
            searchSpecialization(*variable);
        }
        return clash_;
    }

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
    template <class Partial>
    void searchSpecialization(const Partial& partial) {
        depth_ = partial.getTemplateParameters()->getDepth();
        for (const auto& argument : partial.getTemplateArgsAsWritten()->arguments()) {
            TraverseTemplateArgumentLoc(argument);
        }
    }

    bool wasGivenSpace(const clang::TemplateTypeParmType* parameter) const {
        return parameter != nullptr && parameter->getDepth() == depth_ && parameter->getIndex() < deduced_.size() &&
               hasSpace(deduced_[parameter->getIndex()]);
    }

    const ThreadMarks& marks_;
    llvm::ArrayRef<clang::TemplateArgument> deduced_;
    unsigned depth_ = 0;
    clang::SourceLocation clash_;
};

/// Runs after deduction and inside the SFINAE trap, so its error only removes the candidate.
class ThreadDeduction final : public clang::TemplateInstantiationCallback {
public:
    ThreadDeduction(clang::Sema& sema, const ThreadMarks& marks) : sema_(sema), marks_(marks) {}

    void atTemplateBegin(const clang::Sema&, const clang::Sema::CodeSynthesisContext& step) override {
        if (step.Kind != clang::Sema::CodeSynthesisContext::DeducedTemplateArgumentSubstitution ||
            llvm::none_of(step.template_arguments(), hasSpace)) {
            return;
        }
        if (const auto clash = ClashFinder(marks_, step.template_arguments()).find(step.Entity); clash.isValid()) {
            sema_.Diag(clash, clang::diag::err_attribute_address_multiple_qualifiers);
        }
    }
    void atTemplateEnd(const clang::Sema&, const clang::Sema::CodeSynthesisContext&) override {}
    void initialize(const clang::Sema&) override {}
    void finalize(const clang::Sema&) override {}

private:
    clang::Sema& sema_;
    const ThreadMarks& marks_;
};

QualType referToGeneric(clang::ASTContext& ast, QualType reference) {
    if (!reference->isReferenceType() || reference->getPointeeType().hasAddressSpace()) {
        return reference;
    }
    const QualType referee = ast.getAddrSpaceQualType(reference->getPointeeType(), genericSpace);
    return reference->isLValueReferenceType() ? ast.getLValueReferenceType(referee)
                                              : ast.getRValueReferenceType(referee);
}

}  // namespace

std::optional<clang::LangAS> spaceNamed(llvm::StringRef keyword) {
    const auto* found = std::ranges::find_if(namedSpaces, [&](const auto& named) { return keyword == named.keyword; });
    return found == namedSpaces.end() ? std::nullopt : std::optional(found->space);
}

const char* nameOfSpace(clang::LangAS space) {
    const auto* found = std::ranges::find(namedSpaces, space, &NamedSpace::space);
    return found == namedSpaces.end() ? "unknown" : found->keyword;
}

void restrictThreadDeduction(clang::Sema& sema, const ThreadMarks& marks) {
    sema.TemplateInstCallbacks.push_back(std::make_unique<ThreadDeduction>(sema, marks));
}

void makeSpecialMemberGeneric(const clang::Decl& member) {
    auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(const_cast<clang::Decl*>(&member));
    if (method == nullptr || !method->isDefaulted() || method->isInvalidDecl() ||
        llvm::isa<clang::CXXDestructorDecl>(method) || method->isDependentContext() ||
        method->getMethodQualifiers().hasAddressSpace() || (method->getNumParams() > 0 && !method->isTrivial())) {
        return;
    }
    clang::ASTContext& ast = method->getASTContext();
    auto info = method->getType()->castAs<clang::FunctionProtoType>()->getExtProtoInfo();
    info.TypeQuals.setAddressSpace(genericSpace);
    llvm::SmallVector<QualType, 1> parameters;
    for (clang::ParmVarDecl* parameter : method->parameters()) {
        parameter->setType(referToGeneric(ast, parameter->getType()));
        parameters.push_back(parameter->getType());
    }
    method->setType(ast.getFunctionType(referToGeneric(ast, method->getReturnType()), parameters, info));
}

}  // namespace ingot::frontend
