#include "cli/data/output.h"

#include "cli/data/layout.h"
#include "cli/data/npy.h"
#include "cli/data/scalar.h"

#include <fmt/core.h>

#include <cctype>
#include <filesystem>

namespace ingot::cli {
namespace {

using abi::ScalarType;
using abi::Type;

void append(std::string& text, const Type& type, const std::byte* source);

void appendList(std::string& text, const Type& element, std::uint64_t count, const std::byte* source) {
    text += '[';
    for (std::uint64_t index = 0; index < count; ++index) {
        if (index > 0) text += ", ";
        append(text, element, source + (index * strideOf(element)));
    }
    text += ']';
}

void append(std::string& text, const Type& type, const std::byte* source) {
    if (const auto sequence = asSequence(type)) {
        appendList(text, sequence->element, sequence->count, source);
    } else if (type.kind == Type::Kind::Struct) {
        text += '{';
        for (const abi::Member& member : type.members) {
            text += fmt::format("{}\"{}\": ", &member == type.members.data() ? "" : ", ", member.name);
            append(text, member.type, source + member.offset);
        }
        text += '}';
    } else if (scalarCount(type) > 1) {
        appendList(text, scalarType(ScalarType::UChar), type.size, source);
    } else {
        const std::string number = formatScalar(uniformScalar(type).value_or(ScalarType::UChar), source);
        text += number == "nan" || number.ends_with("inf") ? '"' + number + '"' : number;
    }
}

// A buffer that ends inside an element is shown as the scalars, or else the bytes, that it is made of.
Type elementOf(std::uint64_t bytes, const Type& type) {
    if (bytes % strideOf(type) == 0) return type;
    const ScalarType scalar = uniformScalar(type).value_or(ScalarType::UChar);
    return scalarType(bytes % sizeOf(scalar) == 0 ? scalar : ScalarType::UChar);
}

bool isOneValue(std::uint64_t bytes, const abi::Argument& argument) {
    return argument.isReference && bytes == argument.type.size;
}

ArrayForm naturalForm(std::uint64_t bytes, const abi::Argument& argument) {
    const Type element = elementOf(bytes, argument.type);
    const std::optional<ScalarType> scalar = uniformScalar(element);
    ArrayForm form{.dtype = scalar ? scalarType(*scalar) : element};
    if (scalar) {
        form.shape = shapeOf(element);
        form.skipsPadding = scalarCount(element) * form.dtype.size != strideOf(element);
    }
    if (!isOneValue(bytes, argument)) form.shape.insert(form.shape.begin(), bytes / strideOf(element));
    return form;
}

}  // namespace

std::string formatValue(std::span<const std::byte> bytes, const abi::Argument& argument) {
    std::string text;
    if (isOneValue(bytes.size(), argument)) {
        append(text, argument.type, bytes.data());
    } else {
        const Type element = elementOf(bytes.size(), argument.type);
        appendList(text, element, bytes.size() / strideOf(element), bytes.data());
    }
    return text;
}

NpyFile encodeNpy(std::span<const std::byte> bytes, const abi::Argument& argument,
                  const std::optional<ArrayForm>& form) {
    ArrayForm chosen = form ? *form : naturalForm(bytes.size(), argument);
    if (chosen.dtype.kind == Type::Kind::Opaque) chosen = naturalForm(bytes.size(), argument);
    NpyFile file{.header = npyHeaderFor(chosen.dtype, chosen.shape)};
    if (chosen.skipsPadding) {
        std::string& dense = file.dense.emplace();
        forEachRun(argument.type, bytes.size() / argument.type.size, [&](const Run& run) {
            dense.append(reinterpret_cast<const char*>(&bytes[run.offset]), run.count * chosen.dtype.size);
        });
    }
    return file;
}

std::string extensionOf(const std::string& path) {
    std::string extension = std::filesystem::path(path).extension();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return extension;
}

}  // namespace ingot::cli
