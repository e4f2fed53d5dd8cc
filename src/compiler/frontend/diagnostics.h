// Clang's diagnostics, told in MSL's terms and placed in the user's code.
#pragma once

#include <clang/Basic/Diagnostic.h>

#include <functional>
#include <string>
#include <vector>

namespace ingot::frontend {

/// Replaces the C++ that stands for MSL's types and address spaces: `metal::vec<_Float16, 4>` becomes `half4`.
std::string inMetalTerms(std::string text);

void reportError(clang::DiagnosticsEngine& engine, clang::SourceLocation place, const std::string& message,
                 clang::SourceRange range = {});
void reportNote(clang::DiagnosticsEngine& engine, clang::SourceLocation place, const std::string& message);

class DiagnosticLog final : public clang::DiagnosticConsumer {
public:
    /// `isRepairable` sees each error. Past a limit of those that it refuses, parsing stops.
    explicit DiagnosticLog(std::function<bool(const clang::Diagnostic&)> isRepairable)
        : isRepairable_(std::move(isRepairable)) {}

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;

    /// What has been reported since the last call, with source lines.
    std::string takeText(const clang::LangOptions& language);

private:
    std::function<bool(const clang::Diagnostic&)> isRepairable_;
    /// Each is an error or a warning, and then its notes.
    std::vector<std::vector<clang::StoredDiagnostic>> reports_;
    unsigned errors_ = 0;
    unsigned warnings_ = 0;
    bool skipsNotes_ = false;
};

}  // namespace ingot::frontend
