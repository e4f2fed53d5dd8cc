#include "compiler/frontend/compiling.h"
#include "compiler/frontend/frontend.h"
#include "compiler/frontend/parsed_unit.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/standard_library.h"
#include "harness/harness.h"
#include "support/error.h"
#include "support/file.h"

#include <gmock/gmock.h>

namespace ingot::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

/// Pushes every unit out of the front end's memory, as if the process were another one.
void forgetUnits() {
    for (int i = 0; i < 8; ++i) {
        unitOf(fmt::format("// {}", i));
    }
}

TEST(Sources, AnErrorShowsItsPlaceAndLine) {
    EXPECT_EQ(errorOf({.name = "größe 1.metal",
                       .text = "\xEF\xBB\xBF// größer\r\nkernel void k() {\r\n  float4 v = nope;\r\n}\r\n"}),
              "größe 1.metal:3:14: error: use of undeclared identifier 'nope'\n"
              "    3 |   float4 v = nope;\n"
              "      |              ^~~~\n");
}

TEST(Sources, OrdinaryOdditiesCompile) {
    EXPECT_EQ(
        errorOf({.name = "a.metal",
                 .text = "\xEF\xBB\xBF#define TWO \\\r\n 2\r\n/* \xE9 and ünï */ kernel void größe(device int* v) "
                         "{ *v = TWO; } // no final newline"}),
        "");
    EXPECT_EQ(errorOf({}), "");
}

TEST(Sources, WarningsComeWithTheResult) {
    EXPECT_THAT(frontend::compile(sourceOf("kernel void k(device int* v [[bufer(1)]]) {}")).warnings,
                HasSubstr("test.metal:1:31: warning: unknown attribute 'bufer'"));
}

TEST(Sources, OptionsBecomeMacros) {
    const abi::CompileOptions options{.languageVersion = 300,
                                      .macros = {"FLAG", "T=half", "N=1 + 2", "F(x)=x * x", "x=1"}};
    EXPECT_EQ(errorOf(sourceOf(R"(
        #if __METAL_VERSION__ != 300 || !defined(__METAL__) || defined(__HAVE_BFLOAT__)
        #error
        #endif
        static_assert(FLAG == 1 && sizeof(T) == 2 && (N) == 3 && F(3) == 9, "");
        kernel void k(device float3* v) { v[0] = cross(v[1], v[2]); })",
                               options)),
              "");
}

TEST(Sources, AUnitNeedsNoFileAfterItIsCompiled) {
    abi::CompiledSource compiled;
    {
        const TemporaryFolder folder;
        const fs::path root = folder.path() / "my kernels é";
        fs::create_directories(root / "include");
        fs::create_directories(root / "source");
        writeFileAtomically(root / "include/answer.h", "#pragma once\nconstant int answer = 42;\n");
        writeFileAtomically(root / "common.h", "#include <answer.h>\n");
        fs::create_symlink(root / "include/answer.h", root / "source/link.h");
        compiled = frontend::compile({.name = "source/main.metal",
                                      .directory = root,
                                      .text = "#include \"../common.h\"\n#include \"link.h\"\n#include \"answer.h\"\n"
                                              "#if __has_include(\"absent.h\")\n#error\n#endif\n"
                                              "kernel void k(device int* v) { *v = answer; }",
                                      .options = {.includeFolders = {"include"}}});
        EXPECT_THAT(compiled.filesRead, Contains(root / "include/answer.h"));
        EXPECT_THAT(compiled.filesMissed,
                    AllOf(Contains(root / "source/absent.h"), Contains(root / "source/answer.h")));
    }
    forgetUnits();
    EXPECT_THAT(load(compiled.unit, {"k"}).ir, HasSubstr("store i32 42"));
}

TEST(Sources, ADamagedUnitIsRefused) {
    abi::Unit unit = unitOf("kernel void k() {}");
    unit.preprocessed.pop_back();
    EXPECT_THAT([&] { load(unit, {"k"}); }, testing::ThrowsMessage<Error>(HasSubstr("damaged")));
}

TEST(Sources, UnitsThatDifferOnlyInOptionsAreNotConfused) {
    constexpr std::string_view text = "kernel void k(device int* v) { *v = N; }";
    const abi::Unit first = unitOf(text, {.macros = {"N=11"}});
    const abi::Unit second = unitOf(text, {.macros = {"N=22"}});
    EXPECT_THAT(load(first, {"k"}).ir, HasSubstr("store i32 11"));
    EXPECT_THAT(load(second, {"k"}).ir, HasSubstr("store i32 22"));
}

TEST(PrecompiledLibrary, SurvivesAMoveAndIsIgnoredWhenStale) {
    const TemporaryFolder folder;
    fs::copy(installRoot() / "share/ingot", folder.path(), fs::copy_options::recursive);
    const auto kernelsIn = [](const frontend::StandardLibrary& library, std::string_view text) {
        return frontend::ParsedUnit(library, frontend::SourceFiles::open(sourceOf(text)), {.macros = {"T=1"}})
            .reflection()
            .kernels.size();
    };
    const frontend::StandardLibrary moved(folder.path());
    EXPECT_NE(moved.precompiled(), nullptr);
    EXPECT_EQ(kernelsIn(moved, "kernel void k(device float4* v) { *v = exp(*v); }"), 1U);

    const fs::path header = folder.path() / "stdlib/metal_stdlib";
    writeFileAtomically(header, readFile(header) + "\nconstant float added = 1;\n");
    const frontend::StandardLibrary edited(folder.path());
    EXPECT_EQ(edited.precompiled(), nullptr);
    EXPECT_EQ(kernelsIn(edited, "kernel void k(device float4* v) { *v = exp(*v) + added; }"), 1U);
}

}  // namespace
}  // namespace ingot::test
