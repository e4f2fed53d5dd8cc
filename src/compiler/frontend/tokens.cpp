#include "compiler/frontend/tokens.h"

#include "compiler/frontend/diagnostics.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>

namespace ingot::frontend {
namespace {

namespace tok = clang::tok;

constexpr std::size_t maxTokens = std::size_t{1} << 23;
constexpr std::size_t maxExpandedTokens = std::size_t{1} << 25;

/// Macros can run away without yielding a token, in an argument or an `#if`, so their work is counted where it is done.
class ExpansionLimit final : public clang::PPCallbacks {
public:
    explicit ExpansionLimit(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                      const clang::MacroArgs*) override {
        count(definition.getMacroInfo()->getNumTokens() + 1, name.getLocation());
        if (expanded_ > maxExpandedTokens) {
            preprocessor_.appendMacroDirective(name.getIdentifierInfo(),
                                               new (preprocessor_.getPreprocessorAllocator())
                                                   clang::UndefMacroDirective(name.getLocation()));
        }
    }

    void count(std::size_t tokens, clang::SourceLocation place) {
        const bool wasWithin = expanded_ <= maxExpandedTokens;
        expanded_ += tokens;
        if (wasWithin && expanded_ > maxExpandedTokens) {
            reportError(preprocessor_.getDiagnostics(), preprocessor_.getSourceManager().getExpansionLoc(place),
                        fmt::format("macro expansion passes the limit of {} tokens", maxExpandedTokens));
        }
    }

private:
    clang::Preprocessor& preprocessor_;
    std::size_t expanded_ = 0;
};

bool opens(const clang::Token& token) {
    return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
}

bool closes(const clang::Token& closing, const clang::Token& opening) {
    return (closing.is(tok::r_paren) && opening.is(tok::l_paren)) ||
           (closing.is(tok::r_square) && opening.is(tok::l_square)) ||
           (closing.is(tok::r_brace) && opening.is(tok::l_brace));
}

}  // namespace

void Tokens::read(clang::Preprocessor& preprocessor) {
    preprocessor.addPPCallbacks(std::make_unique<ExpansionLimit>(preprocessor));
    tokens_.clear();
    do {
        preprocessor.Lex(tokens_.emplace_back());
    } while (tokens_.back().isNot(tok::eof) && tokens_.size() <= maxTokens);

    if (tokens_.back().isNot(tok::eof)) {
        const auto place = preprocessor.getSourceManager().getExpansionLoc(tokens_.back().getLocation());
        reportError(preprocessor.getDiagnostics(), place,
                    fmt::format("the source passes the limit of {} tokens after macro expansion", maxTokens));
        tokens_.assign(1, {});
        tokens_.back().startToken();
        tokens_.back().setKind(tok::eof);
        tokens_.back().setLocation(place);
    }
    matchBrackets();
}

void Tokens::matchBrackets() {
    partners_.assign(size(), size());
    std::vector<std::uint32_t> open;
    for (std::uint32_t index = 0; index < size(); ++index) {
        if (opens(tokens_[index])) {
            open.push_back(index);
        } else if (!open.empty() && closes(tokens_[index], tokens_[open.back()])) {
            partners_[index] = open.back();
            partners_[open.back()] = index;
            open.pop_back();
        }
    }
}

llvm::StringRef Tokens::word(std::size_t index) const {
    const clang::Token& token = (*this)[index];
    return token.is(tok::identifier) ? token.getIdentifierInfo()->getName() : "";
}

std::size_t Tokens::after(std::size_t index) const {
    return std::min((opens((*this)[index]) ? partner(index) : index) + 1, size());
}

std::optional<std::size_t> Tokens::find(clang::SourceLocation place) {
    if (indexByPlace_.empty()) {
        indexByPlace_.reserve(size());
        for (std::uint32_t index = 0; index < size(); ++index) {
            indexByPlace_.try_emplace(tokens_[index].getLocation(), index);
        }
    }
    const auto found = place.isValid() ? indexByPlace_.find(place) : indexByPlace_.end();
    return found == indexByPlace_.end() ? std::nullopt : std::optional<std::size_t>(found->second);
}

}  // namespace ingot::frontend
