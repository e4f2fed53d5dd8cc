#include "compiler/frontend/limits.h"

#include "compiler/frontend/diagnostics.h"

#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>
#include <fmt/core.h>

namespace ingot::frontend {
namespace {

constexpr unsigned maxInstantiations = 50'000;
constexpr std::uint64_t maxVariableBytes = std::uint64_t{16} << 20;

class InstantiationLimit final : public clang::TemplateInstantiationCallback {
public:
    void atTemplateBegin(const clang::Sema& sema, const clang::Sema::CodeSynthesisContext& step) override {
        if (step.Kind != clang::Sema::CodeSynthesisContext::TemplateInstantiation) {
            return;
        }
        count_ = sema.CodeSynthesisContexts.size() <= 1 ? 0 : count_ + 1;
        if (count_ == maxInstantiations) {
            // After a fatal error Clang instantiates nothing more.
            clang::DiagnosticsEngine& engine = sema.getDiagnostics();
            engine.Report(step.PointOfInstantiation,
                          engine.getCustomDiagID(clang::DiagnosticsEngine::Fatal,
                                                 "one use of a template leads to more than %0 template instantiations"))
                << maxInstantiations;
        }
    }
    void atTemplateEnd(const clang::Sema&, const clang::Sema::CodeSynthesisContext&) override {}
    void initialize(const clang::Sema&) override {}
    void finalize(const clang::Sema&) override {}

private:
    unsigned count_ = 0;
};

}  // namespace

void checkVariableSize(clang::VarDecl& variable) {
    const clang::QualType type = variable.getType();
    clang::ASTContext& ast = variable.getASTContext();
    if (variable.isInvalidDecl() || type->isDependentType() || type->isUndeducedType() || type->isIncompleteType() ||
        !type->isConstantSizeType()) {
        return;
    }
    if (const std::uint64_t bytes = ast.getTypeSizeInChars(type).getQuantity(); bytes > maxVariableBytes) {
        reportError(ast.getDiagnostics(), variable.getLocation(),
                    fmt::format("'{}' takes {} bytes, and the limit for a variable is {}", variable.getNameAsString(),
                                bytes, maxVariableBytes));
        variable.setInvalidDecl();
    }
}

void limitInstantiations(clang::Sema& sema) {
    sema.TemplateInstCallbacks.push_back(std::make_unique<InstantiationLimit>());
}

}  // namespace ingot::frontend
