#include "compiler/frontend/tokens.h"

#include "compiler/frontend/diagnostics.h"

#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>

namespace ingot::frontend {
namespace {

namespace tok = clang::tok;

constexpr std::size_t maxTokens = std::size_t{1} << 23;
/// Counts a token again each time that it passes through a macro.
constexpr std::size_t maxPreprocessingSteps = std::size_t{1} << 24;
constexpr std::size_t stepsPerInclude = 256;
/// Clang recurses once for each operator of an expression, and so would overflow any stack.
constexpr std::size_t maxExpressionTokens = std::size_t{1} << 15;

/// Macros and includes can run away without yielding a token, so their work is counted where it is done.
class PreprocessingLimit final : public clang::PPCallbacks {
public:
    explicit PreprocessingLimit(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

    [[nodiscard]] bool isPassed() const { return steps_ > maxPreprocessingSteps; }
    [[nodiscard]] clang::SourceLocation place() const { return place_; }

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                      const clang::MacroArgs*) override {
        if (count(definition.getMacroInfo()->getNumTokens() + 1, name.getLocation())) {
            auto* removal =
                new (preprocessor_.getPreprocessorAllocator()) clang::UndefMacroDirective(name.getLocation());
            preprocessor_.appendMacroDirective(name.getIdentifierInfo(), removal);
        }
    }

    void FileChanged(clang::SourceLocation place, FileChangeReason, clang::SrcMgr::CharacteristicKind,
                     clang::FileID) override {
        count(stepsPerInclude, place);
    }

    /// The only way out of the preprocessor's loops is to make each of them see the end of its input.
    void tokenRead(clang::Token& token) {
        if (count(1, token.getLocation()) && token.isNot(tok::eod)) {
            token.setKind(tok::eof);
            token.setIdentifierInfo(nullptr);
        }
    }

private:
    /// Returns whether the limit is passed.
    bool count(std::size_t steps, clang::SourceLocation place) {
        if (!isPassed()) {
            steps_ += steps;
            place_ = place;
            preprocessor_.getDiagnostics().setSuppressAllDiagnostics(isPassed());
        }
        return isPassed();
    }

    clang::Preprocessor& preprocessor_;
    std::size_t steps_ = 0;
    clang::SourceLocation place_;
};

bool opens(const clang::Token& token) {
    return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
}

bool closes(const clang::Token& closing, const clang::Token& opening) {
    return (closing.is(tok::r_paren) && opening.is(tok::l_paren)) ||
           (closing.is(tok::r_square) && opening.is(tok::l_square)) ||
           (closing.is(tok::r_brace) && opening.is(tok::l_brace));
}

/// Lists and statements start afresh. What is inside brackets adds to the expression around them until they close.
std::optional<clang::SourceLocation> findOverlongExpression(llvm::ArrayRef<clang::Token> tokens) {
    std::vector<std::size_t> starts = {0};
    std::size_t length = 0;
    for (const clang::Token& token : tokens) {
        if (++length > maxExpressionTokens) {
            return token.getLocation();
        }
        if (opens(token)) {
            starts.push_back(length);
        } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && starts.size() > 1) {
            length = starts.back();
            starts.pop_back();
        }
        if (token.isOneOf(tok::comma, tok::semi, tok::r_brace)) {
            length = starts.back();
        }
    }
    return std::nullopt;
}

}  // namespace

bool Tokens::read(clang::Preprocessor& preprocessor) {
    auto owned = std::make_unique<PreprocessingLimit>(preprocessor);
    PreprocessingLimit& limit = *owned;
    preprocessor.addPPCallbacks(std::move(owned));
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([&](const clang::Token& token) { limit.tokenRead(const_cast<clang::Token&>(token)); });
    tokens_.clear();
    do {
        preprocessor.Lex(tokens_.emplace_back());
    } while (tokens_.back().isNot(tok::eof) && tokens_.size() <= maxTokens);
    preprocessor.setTokenWatcher(nullptr);

    const auto refuse = [&](clang::SourceLocation place, const std::string& message) {
        preprocessor.getDiagnostics().setSuppressAllDiagnostics(false);
        reportError(preprocessor.getDiagnostics(), preprocessor.getSourceManager().getExpansionLoc(place), message);
        return false;
    };
    matchBrackets();
    if (limit.isPassed()) {
        return refuse(limit.place(),
                      fmt::format("macros and includes expand past the limit of {} tokens", maxPreprocessingSteps));
    }
    if (tokens_.back().isNot(tok::eof)) {
        return refuse(tokens_.back().getLocation(),
                      fmt::format("the source expands past the limit of {} tokens", maxTokens));
    }
    if (const auto place = findOverlongExpression(tokens_)) {
        return refuse(*place, fmt::format("the expression is longer than the limit of {} tokens", maxExpressionTokens));
    }
    return true;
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
