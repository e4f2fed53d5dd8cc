#include "harness/harness.h"
#include "random_kernels/comparison/comparison.h"
#include "random_kernels/generator/operators.h"
#include "random_kernels/generator/places.h"

#include <gmock/gmock.h>

namespace ingot::random_kernels {
namespace {

using Kind = Statement::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::uint64_t sampleSize = 60;

class RandomKernels : public test::DeviceTest {};

TEST_P(RandomKernels, MatchTheEvaluator) {
    for (std::uint64_t seed = 0; seed < sampleSize; ++seed) {
        const Program program = generate(seed);
        if (const auto failure = compareOn(device(), program)) ADD_FAILURE() << print(program) << failure->details;
    }
}

INGOT_ON_EVERY_DEVICE(RandomKernels);

TEST(Generator, RepeatsItselfForOneSeed) {
    EXPECT_EQ(print(generate(7)), print(generate(7)));
    EXPECT_NE(print(generate(7)), print(generate(8)));
}

TEST(Generator, UsesEveryConstructInTheSample) {
    std::string sample;
    for (std::uint64_t seed = 0; seed < sampleSize; ++seed) sample += print(generate(seed));
    for (const char* construct : {"break;", "continue;", "switch (", "for (", "do {", "while (true)", "helper0(",
                                  "threadgroup_barrier", "simd_sum", "simd_shuffle", "simd_ballot", "atomic_fetch_",
                                  "Record first", "clamp(", "packed_", "[[threadgroup(0)]]", "--groups", "--grid"}) {
        EXPECT_NE(sample.find(construct), std::string::npos) << construct;
    }
}

Place outputAt(Expression subscript) {
    return elementPlace({&Memories::output, "output", uintType}, std::move(subscript));
}

Statement store(Expression subscript, Expression value) {
    return {Kind::Effect, assign(outputAt(std::move(subscript)), std::move(value))};
}

Statement ifBelow(std::uint32_t limit, Block body) {
    return {Kind::If, compare("<", threadId(), number(limit)), {std::move(body), {}}};
}

Program fourThreads(Block body) {
    return {
        .kernel = {.body = std::move(body), .exit = number(0)}, .dispatch = {{4, 1, 1}, {4, 1, 1}}, .outputWords = 4};
}

TEST(Evaluator, LetsOnlyTheLanesOnAPathTakePart) {
    const Statement record = store(threadId(), ballot(literal(boolType, 1)));
    const Statement loop{Kind::DoWhile, literal(boolType, 0), {{ifBelow(1, {record, {Kind::Break}}), record}}};
    EXPECT_THAT(evaluate(fourThreads({loop})), ElementsAre(0b0001, 0b1110, 0b1110, 0b1110));
    EXPECT_THAT(evaluate(fourThreads({loop, record})), ElementsAre(15, 15, 15, 15));
}

TEST(Evaluator, RefusesProgramsWithNoSingleResult) {
    const std::pair<Statement, const char*> cases[] = {
        {store(number(0), threadId()), "race"},
        {store(threadId(), read(outputAt(number(0)))), "race"},
        {store(threadId(), read(elementPlace({&Memories::tile, "tile", uintType}, threadId()))), "uninitialised"},
        {store(binary("+", threadId(), number(1)), number(0)), "out of bounds"},
        {store(threadId(), binary("/", number(1), threadId())), "division"},
        {ifBelow(2, {{Kind::Barrier}}), "barrier"},
        {{Kind::While, literal(boolType, 1), {{}}}, "too long"},
    };
    for (const auto& [statement, reason] : cases) {
        EXPECT_THAT([&] { evaluate(fourThreads({statement})); }, ThrowsMessage<Undefined>(HasSubstr(reason)));
    }
}

TEST(Shrinker, KeepsLittleButTheCause) {
    const auto fails = [](const Program& program) { return print(program).find("simd_sum") != std::string::npos; };
    std::uint64_t seed = 0;
    while (!fails(generate(seed))) ++seed;
    const Program shrunk = shrink(generate(seed), fails);
    EXPECT_TRUE(fails(shrunk));
    EXPECT_LE(shrunk.kernel.body.size(), 2U) << print(shrunk);
    EXPECT_LT(print(shrunk).size() * 3, print(generate(seed)).size()) << print(shrunk);
}

}  // namespace
}  // namespace ingot::random_kernels
