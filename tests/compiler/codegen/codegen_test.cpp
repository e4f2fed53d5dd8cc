// What the back ends make of kernels. Results are tested by running them; these guard the forms that make them fast.
#include "compiler/codegen/codegen.h"

#include "compiler/frontend/frontend.h"
#include "support/error.h"

#include <gmock/gmock.h>

namespace ingot::codegen {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

abi::Unit compile(const std::string& body, const std::string& before = "") {
    const std::string text = "using namespace metal;" + before + R"(
        kernel void k(device float* out, const device float* in, constant uint& n, uint2 at [[thread_position_in_grid]],
                      uint2 local [[thread_position_in_threadgroup]]) { uint i = at.x; )" +
                             body + "}";
    return frontend::compile({.name = "test.metal", .directory = "/", .text = text}).unit;
}

abi::KernelTraits traitsOf(const std::string& body, const std::string& before = "") {
    return describe(compile(body, before), {.kernel = "k"});
}

const abi::Variant packed{.packedAxis = 0};
const abi::Variant square{.shape = abi::Extent{16, 16, 1}};

std::string ptx(const std::string& body, const abi::Variant& variant) {
    return generate(compile(body), {.kernel = "k"}, {abi::Target::Kind::Cuda, "sm_90"}, variant, abi::CodeForm::Binary)
        .bytes;
}

TEST(Traits, WritesComeFromTheCodeAndNotFromConst) {
    const abi::KernelTraits traits = traitsOf("((device float*)in)[i] = out[i];");
    EXPECT_FALSE(traits.arguments[0].written);
    EXPECT_TRUE(traits.arguments[1].written);
    EXPECT_FALSE(traits.arguments[2].used);
}

TEST(Traits, ThreadsAreIndependentUnlessTheyCanTellTheirGrouping) {
    EXPECT_TRUE(traitsOf("out[i] = local.x;").independentThreads);
    EXPECT_TRUE(traitsOf("out[i] = local.x;").readsGroupShape);
    EXPECT_FALSE(traitsOf("out[i] = 1;").readsGroupShape);
    EXPECT_FALSE(traitsOf("out[i] = simd_sum(in[i]);").independentThreads);
    EXPECT_FALSE(traitsOf("threadgroup float t[5]; t[n] = 1; out[i] = t[i];").independentThreads);
    EXPECT_FALSE(traitsOf("while (((volatile device float*)out)[0] == 0) {}").independentThreads);
}

TEST(Traits, TooMuchThreadgroupMemoryIsAnError) {
    EXPECT_THAT([] { traitsOf("threadgroup float t[8196]; t[n] = 1; out[i] = t[i];"); },
                ThrowsMessage<Error>(AllOf(HasSubstr("32784"), HasSubstr("32768"))));
}

TEST(Traits, ACollectiveOperationUnderRecursionIsNamed) {
    EXPECT_THAT([] { traitsOf("out[i] = down(n);", "uint down(uint n) { return n ? simd_sum(down(n - 1)) : 1; }"); },
                ThrowsMessage<Error>(AllOf(HasSubstr("down"), HasSubstr("recursive"))));
}

#ifdef __x86_64__
std::string vectorIr(const std::string& body, const abi::Variant& variant) {
    return generate(compile(body), {.kernel = "k"}, {abi::Target::Kind::Cpu, "x86-64-v4"}, variant, abi::CodeForm::Ir)
        .bytes;
}

TEST(Cpu, AddressesThatAreCertainlyContiguousNeedNoFallback) {
    const std::pair<const char*, abi::Variant> cases[] = {
        {"out[i] = in[i] * 2;", packed},
        {"((device float4*)out)[i] = ((const device float4*)in)[i] * 2;", packed},
        {"out[i] = in[i / 8];", packed},
        {"float own[9] = {}; own[n] = in[i]; out[i] = own[at.y];", packed},
        {"threadgroup float t[16][16]; t[local.y][local.x] = n; threadgroup_barrier(mem_flags::mem_threadgroup);"
         "out[i] = t[local.y][n] * t[n][local.x];",
         square},
    };
    for (const auto& [body, variant] : cases) {
        EXPECT_THAT(vectorIr(body, variant), AllOf(Not(HasSubstr("masked.gather")), Not(HasSubstr("masked.scatter"))))
            << body;
    }
}

TEST(Cpu, AddressesThatMayWrapOrClampGetBothPaths) {
    for (const char* body : {"out[i] = in[i + n];", "out[i] = in[min(i, n)];", "out[i] = in[i % n];"}) {
        EXPECT_THAT(vectorIr(body, packed), AllOf(HasSubstr("load <32 x float>"), HasSubstr("masked.gather"))) << body;
    }
}

TEST(Cpu, VectorDivisionIsNotLeftToLlvm) {
    EXPECT_THAT(vectorIr("out[i] = n / uint(in[i]);", packed),
                AllOf(HasSubstr("fdiv <32 x double>"), Not(HasSubstr("udiv <32"))));
}
#endif

TEST(Ptx, VectorLoadsStayWideBehindATestOfTheirAddress) {
    EXPECT_THAT(ptx("float4 v = *(const device float4*)(in + n); out[i] = v.x * v.y + v.z * v.w;", square),
                AllOf(testing::ContainsRegex("ld\\.global\\.v(4\\.b32|2\\.b64)"), HasSubstr(", 15;")));
}

TEST(Ptx, ConvergedLanesNeedNoVote) {
    EXPECT_THAT(ptx("if (n > 3) out[i] = simd_sum(in[i]);", square),
                AllOf(HasSubstr("shfl.sync"), Not(HasSubstr("vote"))));
    EXPECT_THAT(ptx("if (in[i] > 3) out[i] = simd_sum(in[i]);", square), HasSubstr("vote.sync.ballot"));
}

TEST(Ptx, OnlyCancellableCodePolls) {
    const char* endless = "while (out[i] < 9) out[i] += in[n];";
    EXPECT_THAT(ptx(endless, packed), Not(HasSubstr("ld.volatile")));
    EXPECT_THAT(ptx(endless, {.packedAxis = 0, .cancellable = true}), HasSubstr("ld.volatile"));
}

}  // namespace
}  // namespace ingot::codegen
