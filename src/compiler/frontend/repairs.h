// Edits for valid MSL that Clang refuses.
//
// A few constructs fail in ways that depend on types, so no rule over tokens can find them. Instead Clang's error
// names the site, and the unit is parsed again with an edit at exactly those tokens. What Clang accepts is left alone.
#pragma once

#include "compiler/frontend/tokens.h"

#include <cstddef>
#include <map>
#include <set>
#include <string>

namespace clang {
class Diagnostic;
}

namespace ingot::frontend {

/// Sites are indices into the unit's `Tokens`.
class Repairs {
public:
    /// Returns whether `error` is of a kind that an edit may mend.
    bool learnFrom(const clang::Diagnostic& error, Tokens& tokens);

    /// Grows with each new edit.
    [[nodiscard]] std::size_t count() const { return wraps_.size() + folds_.size(); }

    struct Edit {
        std::string before;
        std::optional<std::string> instead;
        std::string after;
    };
    [[nodiscard]] std::map<std::size_t, Edit> edits(const Tokens& tokens) const;

private:
    struct Wrap {
        std::size_t first;
        std::size_t last;
        std::string_view function;
        auto operator<=>(const Wrap&) const = default;
    };

    bool wrap(Tokens& tokens, clang::CharSourceRange range, std::string_view function);
    bool fold(const Tokens& tokens, std::size_t last);

    std::set<Wrap> wraps_;
    /// Swizzles that are merged into the swizzle before them.
    std::set<std::size_t> folds_;
};

}  // namespace ingot::frontend
