// Receives each declaration that Clang completes, instantiates or reads from the precompiled library.
#pragma once

#include "compiler/frontend/language_rules.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTMutationListener.h>

#include <vector>

namespace ingot::frontend {

/// Applies MSL's rules to each, and keeps the definitions so that code can be generated later, one kernel at a time.
class DeclarationCollector final : public clang::ASTConsumer, public clang::ASTMutationListener {
public:
    explicit DeclarationCollector(const RuleContext& rules) : rules_(rules) {}

    /// The user's functions, function templates and variables, with namespaces opened.
    [[nodiscard]] const std::vector<clang::Decl*>& userDeclarations() const { return userDeclarations_; }

    /// Hands `generator` every definition so far, and then each new one until this is called with null.
    void offerDefinitionsTo(clang::ASTConsumer* generator);

    bool HandleTopLevelDecl(clang::DeclGroupRef group) override;
    void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override;
    void HandleTagDeclDefinition(clang::TagDecl* tag) override;
    ASTMutationListener* GetASTMutationListener() override { return this; }
    void AddedCXXImplicitMember(const clang::CXXRecordDecl*, const clang::Decl* member) override;

private:
    void collect(clang::Decl* declaration, bool isUsers);
    void offer(clang::Decl* definition);

    RuleContext rules_;
    std::vector<clang::Decl*> userDeclarations_;
    std::vector<clang::Decl*> definitions_;
    clang::ASTConsumer* generator_ = nullptr;
};

}  // namespace ingot::frontend
