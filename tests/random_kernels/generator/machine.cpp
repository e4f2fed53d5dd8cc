#include "random_kernels/generator/machine.h"

#include <cstring>
#include <utility>

namespace ingot::random_kernels {

std::string Type::name() const {
    return std::string(scalar.name) + (width > 1 ? std::to_string(width) : "");
}

Type Type::asUnsigned() const {
    for (const Type candidate : {ucharType, ushortType, uintType}) {
        if (candidate.scalar.bits == scalar.bits) return candidate.withWidth(width);
    }
    return ulongType.withWidth(width);
}

std::uint64_t Type::wrap(std::uint64_t component) const {
    const unsigned spare = 64 - scalar.bits;
    component <<= spare;
    return scalar.isSigned ? static_cast<std::int64_t>(component) >> spare : component >> spare;
}

Memory::Memory(std::vector<std::uint32_t> words)
    : words_(std::move(words)), uses_(words_.size() * 4), defined_(words_.size() * 4, true) {}

Memory Memory::uninitialized(std::size_t words) {
    Memory memory{std::vector<std::uint32_t>(words)};
    memory.defined_.flip();
    return memory;
}

Value Memory::load(std::uint32_t thread, Type type, std::uint64_t byteOffset, Access access) {
    const unsigned char* source = touch(thread, byteOffset, type.bytes(), access);
    const unsigned step = type.scalar.bits / 8;
    Value value{};
    for (unsigned c = 0; c < type.width; ++c) {
        std::memcpy(&value[c], source + c * step, step);
        value[c] = type.wrap(value[c]);
    }
    return value;
}

void Memory::store(std::uint32_t thread, Type type, std::uint64_t byteOffset, const Value& value, Access access) {
    unsigned char* target = touch(thread, byteOffset, type.bytes(), access);
    const unsigned step = type.scalar.bits / 8;
    for (unsigned c = 0; c < type.width; ++c) std::memcpy(target + c * step, &value[c], step);
}

unsigned char* Memory::touch(std::uint32_t thread, std::uint64_t offset, unsigned bytes, Access access) {
    if (offset > uses_.size() || bytes > uses_.size() - offset) throw Undefined("an access is out of bounds");
    for (std::uint64_t byte = offset; byte < offset + bytes; ++byte) {
        if (access != Access::Write && !defined_[byte]) throw Undefined("uninitialised memory is read");
        defined_[byte] = true;

        Use& use = uses_[byte];
        if (use.access == Access::None) {
            use = {.access = access, .thread = thread};
        } else if (!use.shared && use.thread == thread) {
            if (use.access != access) use.access = Access::Write;
        } else if (use.access == access && access != Access::Write) {
            use.shared = true;
        } else {
            throw Undefined("two threads race");
        }
    }
    return reinterpret_cast<unsigned char*>(words_.data()) + offset;
}

}  // namespace ingot::random_kernels
