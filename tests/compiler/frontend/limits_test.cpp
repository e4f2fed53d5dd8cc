#include "compiler/frontend/compiling.h"
#include "harness/harness.h"
#include "support/error.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace ingot::test {
namespace {

using testing::HasSubstr;

std::string repeat(std::string_view text, int count) {
    std::string result;
    for (int i = 0; i < count; ++i) {
        result += text;
    }
    return result;
}

std::string doublingMacros(std::string_view seed) {
    std::string text = fmt::format("#define M0 {}\n", seed);
    for (int i = 1; i <= 60; ++i) {
        text += fmt::format("#define M{0} M{1} M{1}\n", i, i - 1);
    }
    return text;
}

TEST(Limits, RunawayMacros) {
    const std::string nested = "#define TWICE(x) x x\n" + repeat("TWICE(", 60) + ";" + repeat(")", 60);
    for (const std::string& text : {doublingMacros(repeat(";", 64)) + "M60", doublingMacros("") + "M60",
                                    doublingMacros(repeat("+1", 64)) + "#if M60\n#endif", nested}) {
        EXPECT_THAT(errorOf(sourceOf(text)), HasSubstr("past the limit of"));
    }
}

TEST(Limits, RunawayIncludes) {
    EXPECT_THAT(errorOf({.name = "self.metal", .text = "#include \"self.metal\"\n"}), HasSubstr("nested too deeply"));
    EXPECT_THAT(
        errorOf({.name = "self.metal",
                 .text = "#if __INCLUDE_LEVEL__ < 60\n#include \"self.metal\"\n#include \"self.metal\"\n#endif\n"}),
        HasSubstr("past the limit of"));
    EXPECT_THAT(errorOf(sourceOf("#include \"/dev/zero\"")), HasSubstr("file not found"));
}

TEST(Limits, RunawayTemplates) {
    EXPECT_THAT(errorOf(sourceOf("template <int N> struct S : S<N + 1> {}; S<0> f();  constant int x = sizeof(S<0>);")),
                HasSubstr("recursive template instantiation exceeded maximum depth"));
    EXPECT_THAT(errorOf(sourceOf("template <int N> void f() { f<N + 1>(); } kernel void k() { f<0>(); }")),
                HasSubstr("recursive template instantiation exceeded maximum depth"));
    EXPECT_THAT(errorOf(sourceOf(R"(
        template <long N, int D> struct Tree { enum { size = Tree<2 * N, D - 1>::size | Tree<2 * N + 1, D - 1>::size }; };
        template <long N> struct Tree<N, 0> { enum { size = 1 }; };
        constant int size = Tree<1, 60>::size;)")),
                HasSubstr("template instantiations"));
}

TEST(Limits, RunawayInitializers) {
    EXPECT_THAT(
        errorOf(sourceOf(
            "int spin() { while (true) {} } constant int x = spin(); kernel void k(device int* v) { *v = x; }")),
        HasSubstr("it takes more than"));
    EXPECT_THAT(errorOf(sourceOf("int dive(int n) { return dive(n + 1); } constant int x = dive(0); kernel void "
                                 "k(device int* v) { *v = x; }")),
                HasSubstr("its calls nest deeper"));
}

TEST(Limits, HugeVariables) {
    for (const char* text : {"constant int huge[1 << 30] = {1};", "constant float4 huge[1 << 28] = {};",
                             "kernel void k() { int huge[1 << 30]; }"}) {
        EXPECT_THAT(errorOf(sourceOf(text)), HasSubstr("the limit for a variable is")) << text;
    }
}

TEST(Limits, TheCompilersProcessHasBoundedMemory) {
    EXPECT_THAT([] { compile("kernel void k() { constexpr float4 huge[1 << 28] = {}; }"); },
                testing::ThrowsMessage<Error>(HasSubstr("lack of memory")));
    EXPECT_NE(compile("kernel void k() {}"), nullptr);
}

TEST(Limits, HugeSource) {
    EXPECT_THAT(errorOf({.name = "big.metal", .text = std::string((std::size_t{64} << 20) + 1, ' ')}),
                HasSubstr("big.metal: error: the source has 67108865 bytes"));
}

TEST(Limits, LongExpressionsCompileUpToTheLimit) {
    const auto kernel = [](const std::string& value) {
        return sourceOf("kernel void k(device int* v, constant int& n) { *v = " + value + "n; }");
    };
    EXPECT_EQ(errorOf(kernel(repeat("n + ", 4000))), "");
    EXPECT_EQ(errorOf(kernel(repeat("~", 4000))), "");
    EXPECT_THAT(errorOf(kernel(repeat("~", 40000))), HasSubstr("the expression is longer than the limit"));
    EXPECT_THAT(errorOf(kernel(repeat("(", 5000))), HasSubstr("bracket nesting level exceeded"));
}

TEST(Limits, ErrorsStopAfterAScreenful) {
    const std::string error = errorOf(sourceOf("kernel void k() {\n" + repeat("nope;\n", 1000) + "}"));
    EXPECT_THAT(error, HasSubstr("too many errors"));
    EXPECT_LT(error.size(), 4000U);
}

}  // namespace
}  // namespace ingot::test
