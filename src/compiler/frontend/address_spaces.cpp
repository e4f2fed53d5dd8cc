#include "compiler/frontend/address_spaces.h"

#include "compiler/frontend/limits.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Sema/ParsedAttr.h>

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
        static constexpr auto names = std::to_array<Spelling>({{clang::ParsedAttr::AS_GNU, "msl_variable"},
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
            checkVariableSize(*variable);
            if (name == "msl_extern" && variable->isFileVarDecl()) {
                variable->setStorageClass(clang::SC_Extern);
                variable->setConstexpr(false);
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
