// Chooses what a program is about: its features, its dispatch and the layout of its output.
#include "random_kernels/generator/operators.h"
#include "random_kernels/generator/statements.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingot::random_kernels {
namespace {

constexpr std::uint32_t maxThreads = 2100;

Features chooseFeatures(Random& random) {
    Features features;
    if (random.percent(70)) {
        features.groupShape = true;
        features.crossLane = random.percent(75);
        features.barriers = random.percent(55);
    }
    features.atomics = random.percent(30);
    features.types = {uintType};
    if (random.percent(40)) return features;
    const bool vectors = random.percent(50);
    for (unsigned count = random.between(1, 3); count > 0; --count) {
        const Type scalar = random.pick({ucharType, charType, ushortType, shortType, uintType, intType, intType,
                                         ulongType, longType, halfType, floatType, floatType});
        features.types.push_back(scalar.withWidth(vectors ? random.between(1, 4) : 1));
    }
    return features;
}

Extent chooseGroupSize(Random& random, unsigned dimensions) {
    if (random.percent(35)) {
        const std::uint32_t most = dimensions == 1 ? 130 : dimensions == 2 ? 14 : 6;
        return {random.between(1, most), dimensions > 1 ? random.between(1, most) : 1,
                dimensions > 2 ? random.between(1, most) : 1};
    }
    if (dimensions == 1) return {random.pick({1U, 2U, 4U, 16U, 32U, 32U, 64U, 64U, 96U, 128U, 256U, 1024U}), 1, 1};
    if (dimensions == 2) {
        return random.pick<Extent>({{1, 1, 1},
                                    {1, 64, 1},
                                    {2, 32, 1},
                                    {4, 4, 1},
                                    {8, 8, 1},
                                    {16, 16, 1},
                                    {16, 4, 1},
                                    {32, 4, 1},
                                    {48, 2, 1},
                                    {64, 1, 1}});
    }
    return random.pick<Extent>({{1, 1, 1}, {1, 1, 96}, {2, 2, 2}, {4, 4, 4}, {8, 2, 4}, {16, 2, 2}, {32, 1, 2}});
}

Dispatch chooseDispatch(Random& random) {
    const unsigned dimensions = random.pick({1, 1, 2, 2, 3});
    Dispatch dispatch{.threads = {1, 1, 1}, .countsGroups = random.percent(40)};
    do {
        dispatch.groupSize = chooseGroupSize(random, dimensions);
        for (unsigned axis = 0; axis < dimensions; ++axis) {
            const std::uint32_t size = dispatch.groupSize[axis];
            const std::uint32_t mostGroups = volume(dispatch.groupSize) <= 8 ? (axis == 0 ? 70 / size : 5) : 3;
            dispatch.threads[axis] = random.between(1, mostGroups) * size;
            if (!dispatch.countsGroups && random.percent(70)) dispatch.threads[axis] -= random.below(size);
        }
    } while (volume(dispatch.threads) > maxThreads);
    return dispatch;
}

std::vector<Field> chooseRecord(Random& random, const Features& features, std::string& text) {
    std::vector<Field> fields;
    if (random.percent(75)) return fields;
    text = "struct Record {\n";
    for (unsigned count = random.between(1, 3); count > 0; --count) {
        const Field& field =
            fields.emplace_back(Field{fmt::format("field{}", fields.size()), random.pick(features.types),
                                      random.percent(30) ? random.between(2, 4) : 0});
        text += fmt::format("    {} {}{};\n", field.type.name(), field.name,
                            field.length > 0 ? fmt::format("[{}]", field.length) : "");
    }
    text += "};\n";
    return fields;
}

/// Appends room for `count` elements to `output`.
Pointer addRegion(Program& program, Type type, std::size_t count) {
    constexpr std::size_t alignmentInWords = 8;
    const std::size_t first = (program.outputWords + alignmentInWords - 1) / alignmentInWords * alignmentInWords;
    program.outputWords = first + (count * type.bytes() + 3) / 4;
    const std::string words = fmt::format("(output + {})", first);
    return {&Memories::output, type == uintType ? words : fmt::format("((device {}*){})", type.nameInMemory(), words),
            type, first * 4};
}

/// Gives each thread one element of a new region, or a few neighbouring ones.
std::vector<Place> addOwnedRegion(Random& random, Program& program, ExpressionGenerator& expressions, Type type) {
    const std::uint32_t threads = volume(program.dispatch.threads);
    const std::uint32_t stride = random.percent(75) ? 1 : random.between(2, 4);
    const Expression id = threadId();
    const Expression at = random.oneOf<Expression>({
        {5, [&] { return threadId(); }},
        {1, [&] { return binary("-", number(threads - 1), id); }},
        {1, [&] { return binary("%", binary("+", id, expressions.constant(Magnitude::Small)), threadCount()); }},
        {1, [&] { return binary("^", id, number(random.pick({1, 7, 32}))); }},
        {when(threads <= 256, 2),
         [&] {
             return convert(uintType, convert(ucharType, binary("+", id, expressions.constant(Magnitude::NearWrap))));
         }},
        {when(program.dispatch.threads[2] == 1, 1),
         [&] { return binary("+", binary("*", builtin("position", 0), builtin("grid", 1)), builtin("position", 1)); }},
    });
    const Pointer region = addRegion(program, type, (threads + 256) * stride);
    if (stride == 1) return {elementPlace(region, at)};
    std::vector<Place> places;
    for (std::uint32_t column = 0; column < stride; ++column) {
        if (column > 0 && random.percent(25)) continue;
        places.push_back(elementPlace(region, binary("+", binary("*", at, number(stride)), number(column))));
    }
    return places;
}

Program attempt(Random& random) {
    Program program{.dispatch = chooseDispatch(random),
                    .tileHome = random.pick({TileHome::ThreadgroupArray, TileHome::ThreadgroupArray,
                                             TileHome::ThreadgroupArgument, TileHome::DeviceMemory}),
                    .uniforms = makeUniforms(random),
                    .slotCount = 1};
    program.outputWords = volume(program.dispatch.threads);
    Workshop workshop{
        .random = random, .program = program, .features = chooseFeatures(random), .hash = {"hash", uintType}};
    workshop.record = chooseRecord(random, workshop.features, program.types);
    workshop.singles = addRegion(program, uintType, volume(program.dispatch.threads));
    workshop.counters = addRegion(program, uintType, countersPerOperation * std::size(atomicOperations));

    ExpressionGenerator expressions(random, workshop.features, program);
    workshop.owned = addOwnedRegion(random, program, expressions, uintType);
    for (const Type type : workshop.features.types) {
        const bool isStorable = !type.scalar.isFloat && (type.width != 3 || type.scalar.bits < 64);
        if (isStorable)
            std::ranges::move(addOwnedRegion(random, program, expressions, type), std::back_inserter(workshop.owned));
    }

    for (unsigned count = random.pick({0, 0, 0, 1, 1, 2}); count > 0; --count)
        addHelper(workshop, random.between(2, 6));
    addKernel(workshop, random.between(4, 18));
    return program;
}

}  // namespace

Program generate(std::uint64_t seed) {
    Random random(seed);
    while (true) {
        Program program = attempt(random);
        program.kernel.name = fmt::format("random_{}", seed);
        try {
            evaluate(program);
            return program;
        } catch (const Undefined&) {
            // The choices aim at defined programs; the evaluator has the last word.
        }
    }
}

}  // namespace ingot::random_kernels
