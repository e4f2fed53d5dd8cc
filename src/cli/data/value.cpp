#include "cli/data/value.h"

#include "cli/data/layout.h"
#include "cli/data/scalar.h"
#include "support/error.h"

#include <algorithm>
#include <filesystem>

namespace ingot::cli {
namespace {

// Text that is neither a number nor a file gets the error of whichever it looks more like.
bool namesFile(const std::string& text) {
    if (std::ranges::all_of(splitAtCommas(text), isNumber)) return false;
    std::error_code ignored;
    if (std::filesystem::exists(text, ignored)) return true;
    if (text.starts_with('{') || text.starts_with('[')) return false;
    const std::string extension = std::filesystem::path(text).extension();
    return text.find('/') != std::string::npos ||
           (extension.size() > 1 && std::isalpha(static_cast<unsigned char>(extension[1])) != 0);
}

}  // namespace

Value parseValue(const std::string& text, const abi::Argument& argument, std::uint64_t seed) {
    const abi::Type& type = argument.type;
    std::optional<Value> value = parseGenerator(text, type, seed);
    if (!value) value = namesFile(text) ? openDataFile(text, type) : parseLiteral(text, type, argument.isReference);
    if (argument.isReference && value->bytes < usedBytes(type)) {
        fail(ErrorKind::Usage, "'{}' has {} bytes, but one {} takes {}", text, value->bytes, type.name, type.size);
    }
    return std::move(*value);
}

std::vector<std::uint8_t> parseConstant(const std::string& text, const abi::Type& type) {
    const Value value = parseLiteral(text, type, /*single=*/true);
    std::vector<std::uint8_t> bytes(value.bytes);
    value.fill(reinterpret_cast<std::byte*>(bytes.data()));
    return bytes;
}

std::vector<std::string> splitAtCommas(const std::string& text) {
    std::vector<std::string> parts;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        std::string part = text.substr(start, end - start);
        constexpr const char* spaces = " \t\r\n";
        part.erase(part.find_last_not_of(spaces) + 1);
        part.erase(0, part.find_first_not_of(spaces));
        parts.push_back(std::move(part));
        start = end + 1;
    }
    return parts;
}

}  // namespace ingot::cli
