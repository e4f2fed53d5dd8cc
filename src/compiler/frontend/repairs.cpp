#include "compiler/frontend/repairs.h"

#include <clang/AST/Type.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>

namespace ingot::frontend {
namespace {

namespace diag = clang::diag;
namespace tok = clang::tok;

constexpr llvm::StringLiteral positionNames = "xyzw";
constexpr llvm::StringLiteral colourNames = "rgba";

bool isSwizzle(llvm::StringRef word) {
    return !word.empty() && word.size() <= 4 &&
           (word.find_first_not_of(positionNames) == llvm::StringRef::npos ||
            word.find_first_not_of(colourNames) == llvm::StringRef::npos);
}

/// `.zyx` and then `.xy` is `.zy`. Empty if `inner` names a component that `outer` lacks.
std::string compose(llvm::StringRef outer, llvm::StringRef inner) {
    std::string result;
    for (const char name : inner) {
        result += outer.substr(std::min(positionNames.find(name), colourNames.find(name)), 1);
    }
    return result.size() == inner.size() ? result : "";
}

clang::QualType typeArgument(const clang::Diagnostic& error, unsigned index) {
    if (index >= error.getNumArgs() || error.getArgKind(index) != clang::DiagnosticsEngine::ak_qualtype) {
        return {};
    }
    return clang::QualType::getFromOpaquePtr(reinterpret_cast<void*>(error.getRawArg(index)));
}

bool isFloating(clang::QualType type) {
    return !type.isNull() && type->isRealFloatingType();
}

/// The last token of the chain of members, calls and subscripts that starts at `first`.
std::size_t endOfPostfix(const Tokens& tokens, std::size_t first) {
    std::size_t next = first;
    while (tokens[next].isOneOf(tok::identifier, tok::kw_this, tok::period, tok::arrow, tok::coloncolon, tok::l_paren,
                                tok::l_square)) {
        next = tokens.after(next);
    }
    return next - 1;
}

}  // namespace

bool Repairs::learnFrom(const clang::Diagnostic& error, Tokens& tokens) {
    // The library may be precompiled, so it must need no repairs.
    if (error.getLocation().isInvalid() || error.getSourceManager().isInSystemHeader(error.getLocation())) {
        return false;
    }
    const auto ranges = error.getRanges();
    switch (error.getID()) {
        case diag::err_typecheck_cond_incompatible_operands:  // `c ? in[i] : float4(0)`
            return ranges.size() == 2 && wrap(tokens, ranges[0], "::metal::__load") &&
                   wrap(tokens, ranges[1], "::metal::__load");
        case diag::err_bad_cxx_cast_generic:  // `half(a_bfloat)`
            return isFloating(typeArgument(error, 1)) && isFloating(typeArgument(error, 2)) && !ranges.empty() &&
                   wrap(tokens, ranges.back(), "::metal::__widen");
        case diag::err_member_function_call_bad_ref: {  // `v.wzx.zx *= 2`
            const auto first = tokens.find(error.getLocation());
            return first && fold(tokens, endOfPostfix(tokens, *first));
        }
        case diag::err_typecheck_expression_not_modifiable_lvalue: {  // `v.zyx.x = 1`
            const auto last = ranges.empty() ? std::nullopt : tokens.find(ranges[0].getEnd());
            return last && fold(tokens, *last);
        }
        default:
            return false;
    }
}

bool Repairs::wrap(Tokens& tokens, clang::CharSourceRange range, std::string_view function) {
    const auto first = tokens.find(range.getBegin());
    const auto last = tokens.find(range.getEnd());
    if (!first || !last || *first > *last) {
        return false;
    }
    wraps_.insert({*first, *last, function});
    return true;
}

bool Repairs::fold(const Tokens& tokens, std::size_t last) {
    while (folds_.contains(last)) {
        last -= 2;
    }
    if (!isSwizzle(tokens.word(last)) || tokens[last - 1].isNot(tok::period) || !isSwizzle(tokens.word(last - 2)) ||
        compose(tokens.word(last - 2), tokens.word(last)).empty()) {
        return false;
    }
    folds_.insert(last);
    return true;
}

std::map<std::size_t, Repairs::Edit> Repairs::edits(const Tokens& tokens) const {
    std::map<std::size_t, Edit> edits;
    for (const Wrap& wrap : wraps_) {
        edits[wrap.first].before.insert(0, std::string(wrap.function) + "((");
        edits[wrap.last].after += "))";
    }
    for (const std::size_t site : llvm::reverse(folds_)) {
        const std::string inner = edits[site].instead.value_or(tokens.word(site).str());
        edits[site - 2].instead = compose(tokens.word(site - 2), inner);
        edits[site - 1].instead = "";
        edits[site].instead = "";
    }
    return edits;
}

}  // namespace ingot::frontend
