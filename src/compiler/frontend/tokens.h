// A unit's tokens after preprocessing.
#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <vector>

namespace clang {
class Preprocessor;
}

namespace ingot::frontend {

/// Every index is valid: those outside the list, one that wrapped below zero included, give the end-of-file token.
class Tokens {
public:
    /// Preprocesses the main file. Reports an error and returns false if the result passes a limit.
    bool read(clang::Preprocessor& preprocessor);

    const clang::Token& operator[](std::size_t index) const { return tokens_[std::min(index, size())]; }
    [[nodiscard]] std::size_t size() const { return tokens_.size() - 1; }

    /// Empty unless the token is an identifier.
    [[nodiscard]] llvm::StringRef word(std::size_t index) const;

    /// The bracket that matches the one at `index`, in either direction; or `size()`.
    [[nodiscard]] std::size_t partner(std::size_t index) const { return index < size() ? partners_[index] : size(); }
    /// The index after the token at `index`, or after its partner if it opens a bracket.
    [[nodiscard]] std::size_t after(std::size_t index) const;

    std::optional<std::size_t> find(clang::SourceLocation place);

private:
    void matchBrackets();

    std::vector<clang::Token> tokens_ = std::vector<clang::Token>(1);
    std::vector<std::uint32_t> partners_;
    llvm::DenseMap<clang::SourceLocation, std::uint32_t> indexByPlace_;
};

/// Identifiers and keywords, but not annotations.
inline bool isWord(const clang::Token& token) {
    return !token.isAnnotation() && token.getIdentifierInfo() != nullptr;
}

}  // namespace ingot::frontend
