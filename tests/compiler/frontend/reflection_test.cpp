#include "abi/reflection_json.h"
#include "compiler/frontend/compiling.h"
#include "support/error.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace ingot::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using Kind = abi::Type::Kind;

template <class Item, class Field>
std::vector<Field> each(const std::vector<Item>& items, Field Item::* field) {
    std::vector<Field> fields;
    fields.reserve(items.size());
    for (const Item& item : items) {
        fields.push_back(item.*field);
    }
    return fields;
}

constexpr std::string_view particles = R"(
    enum class Phase : short { Solid };
    struct Base { bool alive; };
    struct Particle : Base {
        float3 position;
        packed_float3 velocity;
        half2x3 spin;
        union { uint bits; float mass; };
        array<char3, 2> tags;
        ushort grid[2][3];
        Phase phase;
        atomic_uint hits;
    };
    struct Node { device Node* next [[id(3)]]; constant float* weights; };
    constant half2 scale [[function_constant(7)]];
    fragment float4 shade() { return 1; }
    [[max_total_threads_per_threadgroup(64)]]
    kernel void k(device Particle* particles, constant Node& root, threadgroup bfloat4* scratch) {})";

TEST(Reflection, StructsHaveMetalsLayout) {
    const abi::Type type = unitOf(particles).reflection.kernels.at(0).arguments.at(0).type;
    EXPECT_EQ(type.name, "Particle");
    EXPECT_EQ(type.size, 96U);
    EXPECT_EQ(type.alignment, 16U);
    std::vector<std::tuple<std::string, std::string, std::uint64_t, std::uint64_t>> fields;
    fields.reserve(type.members.size());
    for (const abi::Member& member : type.members) {
        fields.emplace_back(member.name, member.type.name, member.offset, member.type.size);
    }
    EXPECT_THAT(fields,
                ElementsAre(FieldsAre("alive", "bool", 0, 1), FieldsAre("position", "float3", 16, 16),
                            FieldsAre("velocity", "packed_float3", 32, 12), FieldsAre("spin", "half2x3", 48, 16),
                            FieldsAre("bits", "uint", 64, 4), FieldsAre("mass", "float", 64, 4),
                            FieldsAre("tags", "array<char3, 2>", 68, 8), FieldsAre("grid", "ushort[2][3]", 76, 12),
                            FieldsAre("phase", "Phase", 88, 2), FieldsAre("hits", "atomic_uint", 92, 4)));
    const abi::Type& spin = type.members.at(3).type;
    EXPECT_THAT(std::tie(spin.kind, spin.scalar, spin.count, spin.rows),
                FieldsAre(Kind::Matrix, abi::ScalarType::Half, 2, 3));
    EXPECT_EQ(type.members.at(7).type.members.at(0).type.count, 3U);
    EXPECT_EQ(type.members.at(8).type.scalar, abi::ScalarType::Short);
}

TEST(Reflection, DescribesKernelsAndArgumentBuffers) {
    const abi::Reflection reflection = unitOf(particles).reflection;
    const abi::KernelInfo& kernel = reflection.kernels.at(0);
    EXPECT_THAT(std::tie(kernel.name, kernel.file, kernel.line, kernel.maxThreadsPerThreadgroup),
                FieldsAre("k", "test.metal", 18, 64));
    using enum abi::Argument::Kind;
    EXPECT_THAT(each(kernel.arguments, &abi::Argument::kind),
                ElementsAre(DeviceBuffer, ConstantBuffer, ThreadgroupMemory));
    EXPECT_THAT(each(kernel.arguments, &abi::Argument::isReference), ElementsAre(false, true, false));
    EXPECT_THAT(each(kernel.arguments, &abi::Argument::isConst), ElementsAre(false, true, false));
    const std::vector<abi::Member>& node = kernel.arguments.at(1).type.members;
    EXPECT_THAT(each(node, &abi::Member::id), ElementsAre(3, std::nullopt));
    EXPECT_EQ(node.at(0).type.kind, Kind::Pointer);
    EXPECT_EQ(node.at(1).type.members.at(0).type.name, "float");
    EXPECT_THAT(std::tie(reflection.constants.at(0).index, reflection.constants.at(0).type.name),
                FieldsAre(7, "half2"));
    EXPECT_THAT(reflection.graphicsFunctions, ElementsAre("shade"));
}

TEST(Reflection, SurvivesJson) {
    const nlohmann::json written = unitOf(particles).reflection;
    const auto read = written.get<abi::Reflection>();
    EXPECT_EQ(nlohmann::json(read).dump(), written.dump());
    EXPECT_EQ(read.kernels.at(0).arguments.at(0).type.members.at(3).type.rows, 3U);
    EXPECT_EQ(read.kernels.at(0).arguments.at(1).type.members.at(0).id, 3U);

    nlohmann::json damaged = written;
    damaged["constants"][0]["type"]["scalar"] = "double";
    EXPECT_THROW(damaged.get<abi::Reflection>(), Error);
}

TEST(Reflection, NamesKernelsAsTheHostSeesThem) {
    const abi::Unit unit = unitOf(R"(
        namespace outer { namespace inner { kernel void nested() {} } }
        [[host_name("renamed")]] kernel void plain() {}
        template <class T> kernel void fill(device T*) {}
        template [[host_name("fill_" "half")]] kernel void fill<half>(device half*);
        template kernel void fill<float2>(device float2*);
        void helper() { fill<int>(nullptr); })");
    EXPECT_THAT(each(unit.reflection.kernels, &abi::KernelInfo::name),
                ElementsAre("outer::inner::nested", "renamed", "fill_half", "fill<float2>"));
}

TEST(Reflection, ArgumentsWithNoIndexTakeTheLowestFree) {
    const abi::Unit unit = unitOf(R"(
        kernel void k(device int* a, constant int& b [[buffer(0)]], uint i [[thread_position_in_grid]],
                      threadgroup int* c, device int* d [[buffer(2)]], device int* e, threadgroup int* f [[threadgroup(0)]]) {})");
    EXPECT_THAT(each(unit.reflection.kernels.at(0).arguments, &abi::Argument::index), ElementsAre(1, 0, 1, 2, 3, 0));
    EXPECT_THAT(each(load(unit, {"k"}).arguments, &abi::ArgumentTraits::index), ElementsAre(1, 0, 1, 2, 3, 0));
}

TEST(Reflection, FunctionConstantsDecideIndicesAndExistence) {
    const abi::Unit unit = unitOf(R"(
        constant bool wide [[function_constant(0)]];
        constant uchar slot [[function_constant(1)]];
        constant bool narrow = !wide;
        kernel void k(device int* a [[buffer(slot + 1)]], device long* b [[buffer(4), function_constant(wide)]],
                      device char* c [[buffer(4), function_constant(narrow)]]) {})");
    EXPECT_THAT(each(unit.reflection.kernels.at(0).arguments, &abi::Argument::condition),
                ElementsAre("", "wide", "narrow"));
    const auto unset = load(unit, {"k"}).arguments;
    EXPECT_THAT(each(unset, &abi::ArgumentTraits::index), ElementsAre(1, 4, 4));
    EXPECT_THAT(each(unset, &abi::ArgumentTraits::exists), ElementsAre(true, false, true));
    const auto set = load(unit, {"k", {{0, {1}}, {1, {8}}, {99, {1}}}}).arguments;
    EXPECT_THAT(each(set, &abi::ArgumentTraits::index), ElementsAre(9, 4, 4));
    EXPECT_THAT(each(set, &abi::ArgumentTraits::exists), ElementsAre(true, true, false));

    EXPECT_THAT([&] { load(unit, {"k", {{1, {3}}}}); },
                testing::ThrowsMessage<Error>(HasSubstr("'a' and 'c' both have buffer index 4")));
    EXPECT_THAT([&] { load(unit, {"k", {{1, {3, 0, 0, 0}}}}); },
                testing::ThrowsMessage<Error>(HasSubstr("'slot' is a 'uchar'")));
    EXPECT_THAT([&] { load(unit, {"other"}); }, testing::ThrowsMessage<Error>(HasSubstr("no kernel named 'other'")));
}

}  // namespace
}  // namespace ingot::test
