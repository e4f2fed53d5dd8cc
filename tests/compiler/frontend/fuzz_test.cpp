// Mutates valid programs. Each result must be kernel IR or a compile error, and never a crash or a hang.
//
// INGOT_FUZZ_FIRST and INGOT_FUZZ_COUNT choose the seeds.
#include "compiler/frontend/compiling.h"
#include "compiler/frontend/valid_sources.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <random>

namespace ingot::test {
namespace {

// What the token rewriter looks for.
constexpr auto fragments = std::to_array<std::string_view>({
    " device ",
    " constant ",
    " threadgroup ",
    " thread ",
    " kernel ",
    " vertex ",
    " fragment ",
    " coherent ",
    " const ",
    " template ",
    " auto ",
    " noexcept ",
    " static ",
    " volatile ",
    "[[",
    "]]",
    "[",
    "]",
    "(",
    ")",
    "{",
    "}",
    "<",
    ">",
    ",",
    ";",
    "->",
    "::",
    "&",
    "*",
    "=",
    "+=",
    "?",
    ".xy",
    ".zyx",
    ".x",
    "[1]",
    " 1.h ",
    " 2bf ",
    " 0x ",
    " 1e ",
    " 1ll ",
    "[[buffer(",
    "[[host_name(",
    "[[function_constant(0)]]",
    "[[kernel]]",
    "[[vertex]]",
    "[[id(0)]]",
    "[[threadgroup(0)]]",
    "[[thread_position_in_grid]]",
    "[[]]",
    "\n#pragma METAL fp ",
    "\n#pragma unroll\n",
    "\"",
    "\\",
});

std::vector<std::string_view> split(std::string_view text) {
    const auto isWordCharacter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        std::size_t length = std::max<std::size_t>(1, std::ranges::find_if_not(text, isWordCharacter) - text.begin());
        length = std::min(text.find_first_not_of(' ', length), text.size());
        pieces.push_back(text.substr(0, length));
        text.remove_prefix(length);
    }
    return pieces;
}

std::string mutant(unsigned seed) {
    std::mt19937 random(seed);
    std::vector<std::string_view> pieces = split(validSources.at(random() % validSources.size()).text);
    for (unsigned edits = 1 + random() % 3; edits > 0 && pieces.size() > 1; --edits) {
        const auto at = pieces.begin() + random() % pieces.size();
        const std::string_view other =
            random() % 2 == 0 ? fragments.at(random() % fragments.size()) : pieces.at(random() % pieces.size());
        switch (random() % 16 / 5) {
            case 0:
                pieces.erase(at);
                break;
            case 1:
                pieces.insert(at, other);
                break;
            case 2:
                *at = other;
                break;
            default:
                pieces.erase(at + 1, pieces.end());
        }
    }
    std::string text;
    for (const std::string_view piece : pieces) {
        text += piece;
    }
    return text;
}

unsigned setting(const char* name, unsigned otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoul(value) : otherwise;
}

TEST(Fuzz, MutantsCompileOrGetADiagnostic) {
    const unsigned first = setting("INGOT_FUZZ_FIRST", 0);
    for (unsigned seed = first; seed < first + setting("INGOT_FUZZ_COUNT", 60); ++seed) {
        const std::string text = mutant(seed);
        SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + text);
        const std::string error = errorOf(sourceOf(text));
        EXPECT_TRUE(error.empty() || error.find("error: ") != std::string::npos) << error;
    }
}

}  // namespace
}  // namespace ingot::test
