#include "compiler/frontend/pragmas.h"

#include "compiler/frontend/diagnostics.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSwitch.h>

namespace ingot::frontend {
namespace {

namespace tok = clang::tok;

llvm::StringRef clangPragmaFor(llvm::StringRef setting) {
    // Turning precision off also assumes that values are finite. Kernel IR drops that assumption.
    return llvm::StringSwitch<llvm::StringRef>(setting)
        .Case("math_mode(safe)", R"x("float_control(precise, on)")x")
        .Cases({"math_mode(relaxed)", "math_mode(fast)"}, R"x("float_control(precise, off)")x")
        .Case("contract(off)", R"x("clang fp contract(off)")x")
        .Case("contract(on)", R"x("clang fp contract(on)")x")
        .Case("contract(fast)", R"x("clang fp contract(fast)")x")
        .Default("");
}

class MetalPragma final : public clang::PragmaHandler {
public:
    MetalPragma() : PragmaHandler("METAL") {}

    void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer, clang::Token& name) override {
        std::vector<clang::Token> line;
        clang::Token token;
        for (preprocessor.LexUnexpandedToken(token); !token.isOneOf(tok::eod, tok::eof);
             preprocessor.LexUnexpandedToken(token)) {
            line.push_back(token);
        }
        const std::string subject = line.empty() ? "" : preprocessor.getSpelling(line.front());
        if (subject == "fp") {
            enterSettings(preprocessor, llvm::ArrayRef(line).drop_front(), line.front().getLocation());
        } else if (subject != "internals") {
            preprocessor.Diag(name, clang::diag::warn_pragma_ignored);
        }
    }

private:
    static void enterSettings(clang::Preprocessor& preprocessor, llvm::ArrayRef<clang::Token> line,
                              clang::SourceLocation place) {
        constexpr std::size_t settingLength = 4;
        std::vector<clang::Token> replacement;
        const auto append = [&](tok::TokenKind kind) -> clang::Token& {
            clang::Token& token = replacement.emplace_back();
            token.startToken();
            token.setKind(kind);
            token.setLocation(place);
            return token;
        };
        do {
            std::string setting;
            for (const clang::Token& token : line.take_front(settingLength)) {
                setting += preprocessor.getSpelling(token);
            }
            const llvm::StringRef pragma = clangPragmaFor(setting);
            if (pragma.empty()) {
                reportError(
                    preprocessor.getDiagnostics(),
                    preprocessor.getSourceManager().getExpansionLoc(line.empty() ? place : line.front().getLocation()),
                    "expected 'math_mode(safe|relaxed|fast)' or 'contract(off|on|fast)'");
                return;
            }
            append(tok::identifier).setIdentifierInfo(preprocessor.getIdentifierInfo("_Pragma"));
            append(tok::l_paren);
            preprocessor.CreateString(pragma, append(tok::string_literal), place, place);
            append(tok::r_paren);
            line = line.drop_front(std::min(settingLength, line.size()));
        } while (!line.empty());
        preprocessor.EnterTokenStream(llvm::ArrayRef(replacement).copy(preprocessor.getPreprocessorAllocator()),
                                      /*DisableMacroExpansion=*/false, /*IsReinject=*/false);
    }
};

}  // namespace

void addMetalPragmas(clang::Preprocessor& preprocessor) {
    preprocessor.AddPragmaHandler(new MetalPragma);
}

}  // namespace ingot::frontend
