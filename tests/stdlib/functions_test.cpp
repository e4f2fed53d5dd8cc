// The forms that each function takes, and the values that the specification singles out.
#include "stdlib/expressions.h"

namespace ingot::test {
namespace {

class Functions : public ExpressionTest {};

TEST_P(Functions, ArgumentsMeetInOneType) {
    check({
        {"max(in(float2(-1, 1)), 0)", "float2", {0, 1}},
        {"min(2, in(uint3(1, 2, 3)))", "uint3", {1, 2, 2}},
        {"clamp(in(packed_half3(-1, 0.5, 2)), 0.0, 1.0)", "half3", {0, 0.5, 1}},
        {"max(in(1.5h), 1)", "half", {1.5}},
        {"max(in(1.5h), 2.f)", "float", {2}},
        {"abs(in(-1.5bf))", "float", {1.5}},
        {"floor(in(bfloat2(1.5, -1.5)))", "bfloat2", {1, -2}},
        {"sqrt(in(4))", "float", {2}},
        {"precise::sqrt(in(4.h))", "float", {2}},
        {"fast::exp2(in(float2(3, -1)))", "float2", {8, 0.5}},
        {"pow(in(float2(-3, 1.5)), 2)", "float2", {9, 2.25}},
        {"absdiff(in(char2(-128, 5)), 127)", "uchar2", {255, 122}},
        {"clz(in(ushort3(0, 1, 0x8000)))", "ushort3", {16, 15, 0}},
        {"extract_bits(in(int2(0xf0, 0x70)), 4, 4)", "int2", {-1, 7}},
        {"insert_bits(in(uint2(0xfff, 0)), 5, 4, 4)", "uint2", {0xf5f, 0x50}},
        {"mad24(in(int2(-3, 4)), 5, 1)", "int2", {-14, 21}},
    });
}

TEST_P(Functions, MathsHasTheSpecifiedSpecialValues) {
    check({
        {"round(in(float4(0.5, -2.5, 0.49999997, -0.25)))", "float4", {1, -3, 0, -0.0}},
        {"fract(in(float3(-1e-10, 2.25, INFINITY)))", "float3", {0x1.fffffep-1, 0.25, 0}},
        {"fract(in(-0x1p-20h))", "half", {0x1.ffcp-1}},
        {"fmax(in(float2(NAN, 1)), in(float2(2, NAN)))", "float2", {2, 1}},
        {"min(in(half2(NAN, 1)), in(half2(2, NAN)))", "half2", {2, 1}},
        {"fmedian3(in(float3(1, 5, 3)), 2, 4)", "float3", {2, 4, 3}},
        {"float2(fmin3(in(3.f), 1, 2), fmax3(in(1.f), 3, 2))", "float2", {1, 3}},
        {"fma(in(0x1.000002p0f), 0x1.fffffcp-1f, -1.f)", "float", {-0x1p-46}},
        {"fma(in(1.5h), in(0x1.004p0h), in(-0x1p-24h))", "half", {0x1.804p0}},
        {"int3 e; float3 f = frexp(in(float3(-12, 0, INFINITY)), e); f", "float3", {-0.75, 0, infinity}},
        {"int3 e; frexp(in(half3(-12, 0, 0x1p-24)), e); e", "int3", {4, 0, -23}},
        {"ilogb(in(float3(-12, 0, INFINITY)))", "int3", {3, -2147483648, 2147483647}},
        {"ldexp(in(float4(0x1p-120, 0x1p120, 1, 1)), in(int4(240, -240, INT_MAX, INT_MIN)))",
         "float4",
         {0x1p120, 0x1p-120, infinity, 0}},
        {"float2 w; float2 f = modf(in(float2(-2.5, -INFINITY)), w); float4(f, w)",
         "float4",
         {-0.5, -0.0, -2, -infinity}},
        {"float2 c; float2 s = sincos(in(float2(0, 1)), c); float4(s, c)", "float4", {0, 0.841471, 1, 0.540302}, 1e-5},
        {"fast::exp(in(float4(-INFINITY, INFINITY, NAN, 0)))", "float4", {0, infinity, notANumber, 1}},
        {"fast::log(in(float4(0, INFINITY, -1, 1)))", "float4", {-infinity, infinity, notANumber, 0}},
        {"fast::tanh(in(float3(100, -INFINITY, -0.0)))", "float3", {1, -1, -0.0}},
        {"fast::pow(in(float4(-2, -2, 0, NAN)), in(float4(3, 0.5, -1, 0)))", "float4", {-8, notANumber, infinity, 1}},
        {"precise::sin(in(float2(-0.0, INFINITY)))", "float2", {-0.0, notANumber}},
        {"precise::cos(in(0.f))", "float", {1}},
        {"precise::log2(in(float2(8, 0x1p-100)))", "float2", {3, -100}},
        {"precise::log10(in(float3(10, 100, 1000)))", "float3", {1, 2, 3}},
        {"precise::exp10(in(float3(1, 2, 3)))", "float3", {10, 100, 1000}},
        {"precise::pow(in(float3(3, 10, 7)), in(float3(3, 4, 1)))", "float3", {27, 10000, 7}},
        {"precise::powr(in(float3(-1, 0, 1)), in(float3(2, 0, INFINITY)))",
         "float3",
         {notANumber, notANumber, notANumber}},
        {"sinpi(in(float3(1, -1, 0.5)))", "float3", {0, -0.0, 1}},
        {"tanpi(in(float4(0.5, 1.5, 1, -2)))", "float4", {infinity, -infinity, -0.0, -0.0}},
    });
}

TEST_P(Functions, CommonAndRelational) {
    check({
        {"sign(in(float4(-3, -0.0, NAN, 2)))", "float4", {-1, -0.0, 0, 1}},
        {"saturate(in(half3(-1, NAN, 2)))", "half3", {0, 0, 1}},
        {"mix(in(float2(0, 10)), float2(4, 20), 0.25)", "float2", {1, 12.5}},
        {"step(1, in(float3(0, 1, 2)))", "float3", {0, 1, 1}},
        {"smoothstep(1, 5, in(float3(0, 2, 9)))", "float3", {0, 0.15625, 1}},
        {"isnan(in(half3(NAN, INFINITY, 1)))", "bool3", {1, 0, 0}},
        {"isinf(in(float3(NAN, -INFINITY, 1)))", "bool3", {0, 1, 0}},
        {"isfinite(in(float3(NAN, -INFINITY, 1)))", "bool3", {0, 0, 1}},
        {"isnormal(in(half4(0, 0x1p-15, 0x1p-14, INFINITY)))", "bool4", {0, 0, 1, 0}},
        {"isordered(in(float2(NAN, 1)), 1)", "bool2", {0, 1}},
        {"isunordered(1, in(float2(NAN, 1)))", "bool2", {1, 0}},
        {"signbit(in(half3(-0.0, 0, -1)))", "bool3", {1, 0, 1}},
        {"bool3 v = in(bool3(1, 1, 0)); bool4(all(v), any(v), all(v.xy), any(v.zzzz))", "bool4", {0, 1, 1, 0}},
        {"select(1, 2, in(true))", "int", {2}},
        {"select(int2(1, 2), int2(3, 4), in(bool2(1, 0)))", "int2", {3, 2}},
        {"select(half2(1, 2), 0, in(false))", "half2", {1, 2}},
        {"select(0.f, 1.f, in(int3(1, 2, 3)) > 1)", "float3", {0, 1, 1}},
    });
}

TEST_P(Functions, Geometric) {
    check({
        {"dot(in(float4(1, 2, 3, 4)), float4(1, 10, 100, 1000))", "float", {4321}},
        {"dot(in(packed_half3(1, 2, 3)), 2)", "half", {12}},
        {"cross(in(float3(1, 2, 3)), float3(4, 5, 7))", "float3", {-1, 5, -3}},
        {"length(in(half2(300, 400)))", "half", {500}, 0.25},
        {"precise::distance(in(float2(4, 6)), float2(1, 2))", "float", {5}},
        {"distance_squared(in(float2(4, 6)), float2(1, 2))", "float", {25}},
        {"fast::normalize(in(float3(2, 3, 6)))", "float3", {2. / 7, 3. / 7, 6. / 7}, 1e-6},
        {"reflect(in(float2(1, -2)), float2(0, 1))", "float2", {1, 2}},
        {"faceforward(float2(1, 2), in(float2(0, 1)), float2(0, 1))", "float2", {-1, -2}},
        {"refract(in(float2(0.6, -0.8)), float2(0, 1), 0.5)", "float2", {0.3, -0.9539392}, 1e-6},
        {"refract(in(float2(0.6, -0.8)), float2(0, 1), 2)", "float2", {0, 0}},
    });
}

TEST_P(Functions, PackAndUnpack) {
    check({
        {"pack_float_to_unorm4x8(in(float4(NAN, 0.5, 2, 0.2)))", "uint", {0x33ff8000}},
        {"pack_float_to_snorm4x8(in(float4(NAN, -2, 1, -0.5)))", "uint", {0xc07f8100}},
        {"pack_half_to_unorm2x16(in(half2(1, 0.25)))", "uint", {0x4000ffff}},
        {"pack_float_to_snorm2x16(in(float2(-1, 1)))", "uint", {0x7fff8001}},
        {"pack_float_to_unorm10a2(in(float4(1, 0, 0.5, 0.67)))", "uint", {0xa00003ff}},
        {"pack_float_to_unorm565(in(float3(1, 0.5, 0)))", "ushort", {0x041f}},
        {"pack_float_to_srgb_unorm4x8(in(float4(0.5, 0.002, 1, 0.5)))", "uint", {0x80ff07bc}},
        {"unpack_unorm4x8_to_float(in(0x33ff0100u))", "float4", {0, 1.0F / 255, 1, 0.2F}},
        {"unpack_snorm4x8_to_float(in(0x007f8180u))", "float4", {-1, -1, 1, 0}},
        {"unpack_unorm2x16_to_half(in(0x4000ffffu))", "half2", {1, 0.25}},
        {"unpack_snorm2x16_to_float(in(0x7fff8000u))", "float2", {-1, 1}},
        {"unpack_unorm10a2_to_float(in(0x400003ffu))", "float4", {1, 0, 0, 1.0F / 3}},
        {"unpack_unorm565_to_float(in(ushort(0xf800)))", "float3", {0, 0, 1}},
        {"unpack_unorm4x8_srgb_to_float(in(0x33ff07bcu))", "float4", {0.5028865, 0.0021247, 1, 0.2}, 1e-6},
    });
}

TEST_P(Functions, AtomicsReturnTheOldValue) {
    check(
        {
            {"AT(device, int, memory, 5); int4(FETCH(add, 3), FETCH(sub, 10), FETCH(max, -9), FETCH(min, -9))",
             "int4",
             {5, 8, -2, -2}},
            {"AT(threadgroup, uint, shared, 12); uint4(FETCH(and, 6), FETCH(or, 3), FETCH(xor, 5), LOAD)",
             "uint4",
             {12, 4, 7, 2}},
            {"AT(device, uint, memory, 1); FETCH(max, ~0u); LOAD", "uint", {4294967295}},
            {"AT(device, float, memory, 1.5); float3(FETCH(add, 1), FETCH(sub, 4), LOAD)", "float3", {1.5, 2.5, -1.5}},
            {"AT(threadgroup, float, shared, 1.5); float2(atomic_exchange_explicit(p, 2, relaxed), LOAD)",
             "float2",
             {1.5, 2}},
            {"AT(device, float, memory, 0); float seen = -0.0; bool done = SWAP(7); float3(done, seen, LOAD)",
             "float3",
             {0, 0, 0}},
            {"AT(threadgroup, int, shared, 3); int seen = 3; bool done = SWAP(7); int3(done, seen, LOAD)",
             "int3",
             {1, 3, 7}},
            {"AT(device, bool, memory, false); bool2(atomic_exchange_explicit(p, true, relaxed), LOAD)",
             "bool2",
             {0, 1}},
            {"AT(device, ulong, memory, 1ul << 40); atomic_max_explicit(p, 1ul << 63, relaxed);"
             "atomic_min_explicit(p, ~0ul, relaxed); LOAD",
             "ulong",
             {0x1p63}},
            {"AT(device, int, memory, 1); atomic_thread_fence(mem_flags::mem_device | mem_flags::mem_threadgroup,"
             "memory_order_seq_cst); atomic_load_explicit(p, memory_order_seq_cst)",
             "int",
             {1}},
        },
        R"(
            #define relaxed memory_order_relaxed
            #define AT(space, T, where, value) auto p = (space atomic<T>*)where; atomic_store_explicit(p, value, relaxed)
            #define FETCH(operation, value) atomic_fetch_##operation##_explicit(p, value, relaxed)
            #define LOAD atomic_load_explicit(p, relaxed)
            #define SWAP(value) atomic_compare_exchange_weak_explicit(p, &seen, value, relaxed, relaxed)
        )");
}

TEST_P(Functions, CompileOptionsChooseTheVariant) {
    for (const bool fastFunctions : {true, false}) {
        std::vector<float> values{80.3F, 0, 0};
        run(kernel("kernel void k(device float* v) {"
                   "    v[1] = fast::exp(v[0]); v[2] = precise::exp(v[0]); v[0] = exp(v[0]); }",
                   {.fastFunctions = fastFunctions}),
            threads(1, 1), {values});
        ASSERT_NE(values[1], values[2]);
        EXPECT_EQ(values[0], values[fastFunctions ? 1 : 2]);
    }
}

INGOT_ON_EVERY_DEVICE(Functions);

}  // namespace
}  // namespace ingot::test
