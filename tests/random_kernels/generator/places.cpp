#include "random_kernels/generator/places.h"

#include "random_kernels/generator/operators.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingot::random_kernels {
namespace {

struct Atomic {
    Access access;
    std::string_view name;
    std::uint64_t (*apply)(std::uint64_t, std::uint64_t);
};

constexpr Atomic atomics[] = {
    {Access::Add, "add", [](auto a, auto b) { return a + b; }},
    {Access::Min, "min", [](auto a, auto b) { return std::min(a, b); }},
    {Access::Max, "max", [](auto a, auto b) { return std::max(a, b); }},
    {Access::And, "and", [](auto a, auto b) { return a & b; }},
    {Access::Or, "or", [](auto a, auto b) { return a | b; }},
    {Access::Xor, "xor", [](auto a, auto b) { return a ^ b; }},
};

}  // namespace

Place variablePlace(const Variable& variable, Expression subscript) {
    const auto slot = [first = variable.slot, length = variable.length](Thread& thread, std::uint64_t at) -> Value& {
        if (at >= std::max(length, 1U)) throw Undefined("an array's subscript is out of bounds");
        return thread.slots[first + at];
    };
    const bool isArray = variable.length > 0;
    return {variable.type, variable.name + (isArray ? "[{0}]" : ""), isArray ? std::move(subscript) : number(0),
            [=](Thread& thread, std::int64_t at, Access) { return slot(thread, at); },
            [=](Thread& thread, std::int64_t at, const Value& value, Access) { slot(thread, at) = value; }};
}

Place componentPlace(Place vector, unsigned component) {
    return {vector.type.withWidth(1), vector.format + "." + "xyzw"[component], std::move(vector.subscript),
            [=, load = vector.load](Thread& thread, std::int64_t at, Access access) {
                return Value{load(thread, at, access)[component]};
            },
            [=, load = vector.load, store = vector.store](Thread& thread, std::int64_t at, const Value& value,
                                                          Access access) {
                Value whole = load(thread, at, access);
                whole[component] = value[0];
                store(thread, at, whole, access);
            }};
}

Place elementPlace(const Pointer& pointer, Expression subscript) {
    const auto offset = [pointer](std::int64_t at) { return pointer.byteOffset + at * pointer.type.bytes(); };
    return {pointer.type,
            pointer.text + "[{0}]",
            std::move(subscript),
            [=](Thread& thread, std::int64_t at, Access access) {
                return (thread.memory->*pointer.memory).load(thread.id, pointer.type, offset(at), access);
            },
            [=](Thread& thread, std::int64_t at, const Value& value, Access access) {
                (thread.memory->*pointer.memory).store(thread.id, pointer.type, offset(at), value, access);
            },
            pointer.type.width == 3};
}

Expression read(Place place) {
    std::vector<Expression> operands;
    if (place.format.find("{0}") != std::string::npos) operands.push_back(std::move(place.subscript));
    return {place.type, place.isPacked ? fmt::format("{}({})", place.type.name(), place.format) : place.format,
            std::move(operands),
            [load = place.load](Thread& thread, const Operands& in) { return load(thread, in[0][0], Access::Read); }};
}

Expression assign(Place place, Expression value) {
    return {place.type,
            place.format + " = {1}",
            {std::move(place.subscript), std::move(value)},
            [store = place.store](Thread& thread, const Operands& in) {
                store(thread, in[0][0], in[1], Access::Write);
                return in[1];
            }};
}

Expression atomicUpdate(Access operation, std::string_view space, Place place, Expression value) {
    const Atomic& atomic = *std::ranges::find(atomics, operation, &Atomic::access);
    return {uintType,
            fmt::format("atomic_fetch_{}_explicit(({} atomic_uint*)&{}, {{1}}, memory_order_relaxed)", atomic.name,
                        space, place.format),
            {std::move(place.subscript), std::move(value)},
            [&atomic, load = place.load, store = place.store](Thread& thread, const Operands& in) {
                const Value old = load(thread, in[0][0], atomic.access);
                store(thread, in[0][0], {atomic.apply(old[0], in[1][0])}, atomic.access);
                return old;
            }};
}

Expression builtin(std::string_view name, unsigned axis) {
    struct Row {
        std::string_view name;
        Extent Thread::* member;
    };
    constexpr Row rows[] = {{"position", &Thread::position},
                            {"grid", &Thread::grid},
                            {"group", &Thread::group},
                            {"local", &Thread::local},
                            {"size", &Thread::size}};
    const auto member = std::ranges::find(rows, name, &Row::name)->member;
    return leaf(uintType, fmt::format("{}.{}", name, "xyz"[axis]),
                [=](const Thread& thread) { return (thread.*member)[axis]; });
}

Expression threadId() {
    return leaf(uintType, "id", [](const Thread& thread) { return thread.id; });
}

Expression threadCount() {
    return leaf(uintType, "(grid.x * grid.y * grid.z)", [](const Thread& thread) { return volume(thread.grid); });
}

Expression indexInGroup() {
    return leaf(uintType, "index", [](const Thread& thread) { return thread.index; });
}

Expression groupThreadCount() {
    return leaf(uintType, "(size.x * size.y * size.z)", [](const Thread& thread) { return volume(thread.size); });
}

Expression laneIndex() {
    return leaf(uintType, "lane", [](const Thread& thread) { return thread.index % simdWidth; });
}

Expression simdgroupIndex() {
    return leaf(uintType, "simdgroup", [](const Thread& thread) { return thread.index / simdWidth; });
}

}  // namespace ingot::random_kernels
