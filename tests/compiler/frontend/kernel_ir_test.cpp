#include "compiler/frontend/compiling.h"
#include "support/error.h"

#include <gmock/gmock.h>

namespace ingot::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr abi::CompileOptions safeMath{.relaxedMath = false, .fastFunctions = false};

std::string irOf(std::string_view text, const abi::CompileOptions& options = {}) {
    return load(unitOf(text, options), {"k"}).ir;
}

std::string multiplyAdd(const std::string& type, const std::string& pragma, const abi::CompileOptions& options = {}) {
    return irOf("kernel void k(device " + type + "* v) {\n" + pragma + "\nv[0] = v[1] * v[2] + v[3]; }", options);
}

TEST(KernelIr, HasOnePointerForEachArgument) {
    EXPECT_THAT(irOf("kernel void k(threadgroup int* t, uint i [[thread_position_in_grid]], constant int& c, "
                     "device int* d) {}"),
                HasSubstr("void @ingot.kernel(ptr addrspace(3) %0, ptr addrspace(2) %1, ptr addrspace(1) %2)"));
}

TEST(KernelIr, HoldsOnlyWhatTheKernelReaches) {
    EXPECT_THAT(irOf(R"(
        constant float unusedTable[] = {1, 2};
        constant float unusedRoot = sqrt(2.0);
        float reached(float x) { return x; }
        float unusedHelper(float x) { return x; }
        kernel void unusedKernel(device float* v) { *v = unusedHelper(unusedTable[int(*v)]); }
        kernel void k(device float* v) { *v = reached(*v); })"),
                AllOf(HasSubstr("reached"), Not(HasSubstr("unused"))));
}

TEST(KernelIr, KeepsLinesAndBlockNames) {
    EXPECT_THAT(
        irOf("kernel void k(device int* v) {\n\n\n for (int i = 0; i < 4; ++i) v[i] = 0; }"),
        AllOf(HasSubstr("for.end:"), HasSubstr("!DILocation(line: 4,"), HasSubstr(R"(filename: "test.metal")")));
}

TEST(KernelIr, MathFollowsTheOptions) {
    EXPECT_THAT(multiplyAdd("float", ""), HasSubstr("fadd reassoc nsz arcp contract afn float"));
    EXPECT_THAT(multiplyAdd("float4", ""), HasSubstr("fadd reassoc nsz arcp contract afn float"));
    EXPECT_THAT(multiplyAdd("float", "", safeMath), HasSubstr("call float @llvm.fmuladd.f32"));
    EXPECT_THAT(multiplyAdd("float4", "", safeMath), HasSubstr("fadd float"));
}

TEST(KernelIr, MathFollowsPragmas) {
    const std::string safe = "#pragma METAL fp math_mode(safe)";
    EXPECT_THAT(multiplyAdd("float", safe), HasSubstr("call float @llvm.fmuladd.f32"));
    EXPECT_THAT(multiplyAdd("float4", safe), AllOf(HasSubstr("fadd float"), Not(HasSubstr("fadd reassoc"))));
    EXPECT_THAT(multiplyAdd("float", "#pragma METAL fp math_mode(fast)", safeMath), HasSubstr("fadd reassoc"));

    const std::string unfused = "#pragma METAL fp contract(off)";
    EXPECT_THAT(multiplyAdd("float", unfused, safeMath), AllOf(HasSubstr("fadd float"), Not(HasSubstr("fmuladd"))));
    EXPECT_THAT(multiplyAdd("float4", unfused), HasSubstr("fadd reassoc nsz arcp afn float"));
    EXPECT_THAT(multiplyAdd("float", "#pragma METAL fp contract(fast)", safeMath), HasSubstr("fadd contract float"));
}

TEST(KernelIr, APragmaEndsWithItsScope) {
    EXPECT_THAT(irOf(R"(
        float2 exact(float2 a, float2 b) {
            #pragma METAL fp math_mode(safe)
            return a - b;
        }
        kernel void k(device float2* v) { v[0] = exact(v[1], v[2]) - v[3]; })"),
                AllOf(HasSubstr("fsub float"), HasSubstr("fsub reassoc")));
}

TEST(KernelIr, NarrowFloatsRoundAtEachOperation) {
    EXPECT_THAT(multiplyAdd("half", ""), AllOf(HasSubstr("afn half"), Not(HasSubstr("fpext"))));
    EXPECT_THAT(multiplyAdd("bfloat", ""), AllOf(HasSubstr("afn bfloat"), Not(HasSubstr("fpext"))));
}

TEST(KernelIr, BarriersOrderCoherentMemoryAcrossTheDevice) {
    const std::string rest = "device int* v) { threadgroup_barrier(mem_flags::mem_device); }";
    EXPECT_THAT(irOf("kernel void k(coherent(device) " + rest), HasSubstr("fence seq_cst"));
    EXPECT_THAT(irOf("kernel void k(" + rest), Not(HasSubstr("fence seq_cst")));
}

TEST(KernelIr, ManyInstantiationsAreMadeOnDemand) {
    std::string text =
        "template <int N> kernel void k(device int* v) { static_assert(N != 50, \"unlucky\"); *v = N; }\n";
    for (int i = 0; i < 100; ++i) {
        text += fmt::format("template [[host_name(\"k{0}\")]] kernel void k<{0}>(device int*);\n", i);
    }
    const abi::Unit unit = unitOf(text);
    EXPECT_EQ(unit.reflection.kernels.size(), 100U);
    EXPECT_THAT(load(unit, {"k49"}).ir, HasSubstr("store i32 49"));
    EXPECT_THAT([&] { load(unit, {"k50"}); },
                testing::ThrowsMessage<Error>(AllOf(HasSubstr("unlucky"), HasSubstr("test.metal:52:"))));
    EXPECT_THAT(load(unit, {"k51"}).ir, HasSubstr("store i32 51"));
}

}  // namespace
}  // namespace ingot::test
