// The state that a random kernel acts on: typed values, threads, and memory that notices undefined behaviour.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::random_kernels {

constexpr unsigned simdWidth = 32;

/// Thrown when a program has no single right answer, so no device could be blamed for another.
struct Undefined : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Floating-point values are always whole numbers below 256, so that no rounding or reassociation can change them.
struct Scalar {
    std::string_view name;
    unsigned bits = 0;
    bool isSigned = false;
    bool isFloat = false;

    bool operator==(const Scalar&) const = default;
};

/// Each component is sign-extended or zero-extended to 64 bits.
using Value = std::array<std::uint64_t, 4>;

struct Type {
    Scalar scalar;
    unsigned width = 1;

    bool operator==(const Type&) const = default;
    [[nodiscard]] std::string name() const;
    /// Vectors of three are packed in memory, since a store may or may not write their padding.
    [[nodiscard]] std::string nameInMemory() const { return (width == 3 ? "packed_" : "") + name(); }
    [[nodiscard]] unsigned bytes() const { return scalar.bits / 8 * width; }
    [[nodiscard]] Type withWidth(unsigned components) const { return {scalar, components}; }
    [[nodiscard]] Type asUnsigned() const;
    [[nodiscard]] std::uint64_t wrap(std::uint64_t component) const;
};

constexpr Type boolType{{"bool", 1}};
constexpr Type ucharType{{"uchar", 8}};
constexpr Type charType{{"char", 8, true}};
constexpr Type ushortType{{"ushort", 16}};
constexpr Type shortType{{"short", 16, true}};
constexpr Type uintType{{"uint", 32}};
constexpr Type intType{{"int", 32, true}};
constexpr Type ulongType{{"ulong", 64}};
constexpr Type longType{{"long", 64, true}};
constexpr Type halfType{{"half", 8, false, true}};
constexpr Type floatType{{"float", 8, false, true}};

/// Two threads may share a word between barriers only if both read it, or both apply one commutative atomic.
enum class Access : std::uint8_t { None, Read, Write, Add, Min, Max, And, Or, Xor };

class Memory {
public:
    Memory() = default;
    explicit Memory(std::vector<std::uint32_t> words);
    static Memory uninitialized(std::size_t words);

    Value load(std::uint32_t thread, Type type, std::uint64_t byteOffset, Access access = Access::Read);
    void store(std::uint32_t thread, Type type, std::uint64_t byteOffset, const Value& value,
               Access access = Access::Write);
    /// Orders every access so far before every later one.
    void barrier() { uses_.assign(uses_.size(), {}); }

    [[nodiscard]] const std::vector<std::uint32_t>& words() const { return words_; }

private:
    struct Use {
        Access access = Access::None;
        bool shared = false;
        std::uint32_t thread = 0;
    };

    unsigned char* touch(std::uint32_t thread, std::uint64_t offset, unsigned bytes, Access access);

    std::vector<std::uint32_t> words_;
    std::vector<Use> uses_;      ///< By byte.
    std::vector<bool> defined_;  ///< By byte.
};

struct Memories {
    Memory input;
    Memory output;
    Memory tile;  ///< What the threads of one threadgroup share.
};

using Extent = std::array<std::uint32_t, 3>;

constexpr std::uint32_t volume(const Extent& extent) {
    return extent[0] * extent[1] * extent[2];
}

struct Thread {
    Extent position;
    Extent grid;
    Extent group;
    Extent local;
    Extent size;
    std::uint32_t index = 0;  ///< In the threadgroup.
    std::uint32_t id = 0;     ///< In the grid.
    std::vector<Value> slots;
    Memories* memory = nullptr;
};

}  // namespace ingot::random_kernels
