// What a kernel can read and assign: built-in inputs, variables, and elements of memory.
#pragma once

#include "random_kernels/generator/program.h"

namespace ingot::random_kernels {

struct Variable {
    std::string name;
    Type type;
    std::size_t slot = 0;
    unsigned length = 0;     ///< Of an array, which takes that many slots.
    bool isUniform = false;  ///< It has one value throughout the threadgroup.
    bool isCounter = false;  ///< Only its loop assigns it, and it stays below `maxCounter`.
};

constexpr std::uint32_t maxCounter = 2048;

struct Place {
    Type type;
    std::string format;  ///< `{0}` is the subscript.
    Expression subscript;
    std::function<Value(Thread&, std::int64_t subscript, Access)> load;
    std::function<void(Thread&, std::int64_t subscript, const Value&, Access)> store;
    bool isPacked = false;
};

/// Ignores the subscript unless the variable is an array.
Place variablePlace(const Variable& variable, Expression subscript = {});
Place componentPlace(Place vector, unsigned component);

struct Pointer {
    Memory Memories::* memory;
    std::string text;  ///< MSL that points to `type`.
    Type type;
    std::uint64_t byteOffset = 0;
};

Place elementPlace(const Pointer& pointer, Expression subscript);

Expression read(Place place);
Expression assign(Place place, Expression value);
/// For a `uint` in the address space `space`. The result is defined only if no other thread touches the place.
Expression atomicUpdate(Access operation, std::string_view space, Place place, Expression value);

/// `name` is `position`, `grid`, `group`, `local` or `size`.
Expression builtin(std::string_view name, unsigned axis);
Expression threadId();
Expression threadCount();
Expression indexInGroup();
Expression groupThreadCount();
Expression laneIndex();
Expression simdgroupIndex();

}  // namespace ingot::random_kernels
