#include "compiler/frontend/instantiation_limit.h"

#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace ingot::frontend {
namespace {

constexpr unsigned maxInstantiations = 100'000;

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

void limitInstantiations(clang::Sema& sema) {
    sema.TemplateInstCallbacks.push_back(std::make_unique<InstantiationLimit>());
}

}  // namespace ingot::frontend
