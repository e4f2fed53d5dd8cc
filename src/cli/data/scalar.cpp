#include "cli/data/scalar.h"

#include "support/error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

namespace ingot::cli {
namespace {

using abi::ScalarType;

static_assert(std::endian::native == std::endian::little, "an integer is narrowed by copying its first bytes");

// Holds every 64-bit integer, signed or not, exactly.
using Number = long double;

// In the order of `ScalarType`.
constexpr std::array<ScalarFacts, abi::scalarNames.size()> allFacts{{
    {"bool", "b1", 1, false},
    {"int8", "i1", INT8_MAX, true},
    {"uint8", "u1", UINT8_MAX, false},
    {"int16", "i2", INT16_MAX, true},
    {"uint16", "u2", UINT16_MAX, false},
    {"int32", "i4", INT32_MAX, true},
    {"uint32", "u4", UINT32_MAX, false},
    {"int64", "i8", INT64_MAX, true},
    {"uint64", "u8", UINT64_MAX, false},
    {"float16", "f2", 0, true},
    {"uint16", "u2", 0, true},
    {"float32", "f4", 0, true},
}};

template <class T>
T load(const std::byte* source) {
    T value{};
    std::memcpy(&value, source, sizeof value);
    return value;
}

template <class T>
void store(T value, std::byte* destination) {
    std::memcpy(destination, &value, sizeof value);
}

// Rounds once, straight to bfloat's eight digits: going through float would round twice.
std::uint16_t bfloatBits(double value) {
    if (std::isfinite(value) && value != 0) {
        const int lastDigit = std::max(std::ilogb(value), -126) - 7;
        value = std::ldexp(std::nearbyint(std::ldexp(value, -lastDigit)), lastDigit);
    }
    return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16U);
}

float loadReal(ScalarType type, const std::byte* source) {
    if (type == ScalarType::Half) return static_cast<float>(load<_Float16>(source));
    if (type == ScalarType::BFloat) return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(source)} << 16U);
    return load<float>(source);
}

bool isSuffix(std::string_view text) {
    constexpr std::array<std::string_view, 7> suffixes{"", "f", "h", "bf", "u", "l", "ul"};
    return std::ranges::find(suffixes, text) != suffixes.end();
}

// Reads a literal as MSL or Python would spell it.
std::optional<Number> readNumber(std::string_view text) {
    std::string lower;
    for (const unsigned char letter : text) lower += static_cast<char>(std::tolower(letter));
    if (lower == "true" || lower == "false") return lower == "true" ? 1 : 0;

    std::string_view rest = lower;
    const bool negative = rest.starts_with('-');
    if (negative || rest.starts_with('+')) rest.remove_prefix(1);
    const bool hexadecimal = rest.starts_with("0x");
    if (hexadecimal) rest.remove_prefix(2);
    if (rest.starts_with('-')) return std::nullopt;

    Number value = 0;
    const char* end = std::to_address(rest.end());
    const auto [stop, problem] = std::from_chars(std::to_address(rest.begin()), end, value,
                                                 hexadecimal ? std::chars_format::hex : std::chars_format::general);
    if (problem != std::errc{} || !isSuffix({stop, end})) return std::nullopt;
    return negative ? -value : value;
}

std::string formatReal(ScalarType type, const std::byte* source) {
    const float value = loadReal(type, source);
    if (std::isnan(value)) return "nan";
    if (value == 0 && std::signbit(value)) return "-0.0";  // JSON would read "-0" as an integer, and lose the sign.
    if (type == ScalarType::Float || value == std::trunc(value)) return fmt::format("{}", value);
    for (int digits = 1;; ++digits) {
        const auto rounded = static_cast<double>(readNumber(fmt::format("{:.{}g}", value, digits)).value_or(value));
        std::array<std::byte, sizeof(float)> again{};
        storeReal(rounded, type, again.data());
        if (loadReal(type, again.data()) == value) return fmt::format("{}", rounded);
    }
}

}  // namespace

const ScalarFacts& factsOf(ScalarType type) {
    return allFacts.at(static_cast<std::size_t>(type));
}

bool isNumber(std::string_view text) {
    return readNumber(text).has_value();
}

void parseScalar(std::string_view text, ScalarType type, std::byte* destination) {
    const ScalarFacts& facts = factsOf(type);
    const std::optional<Number> number = readNumber(text);
    if (!number) fail(ErrorKind::Usage, "'{}' is not a value of type {}", text, nameOf(type));

    if (facts.largest == 0) {
        storeReal(static_cast<double>(*number), type, destination);
        if (std::isfinite(*number) && std::isinf(loadReal(type, destination))) {
            fail(ErrorKind::Usage, "{} is too large for {}; write inf if that is meant", text, nameOf(type));
        }
        return;
    }
    const std::int64_t smallest = facts.isSigned ? -static_cast<std::int64_t>(facts.largest) - 1 : 0;
    if (*number != std::trunc(*number) || *number < static_cast<Number>(smallest) ||
        *number > static_cast<Number>(facts.largest)) {
        fail(ErrorKind::Usage, "{} does not fit {}, which holds the whole numbers from {} to {}", text, nameOf(type),
             smallest, facts.largest);
    }
    const auto magnitude = static_cast<std::uint64_t>(std::fabs(*number));
    storeCount(*number < 0 ? -magnitude : magnitude, type, destination);
}

void storeReal(double value, ScalarType type, std::byte* destination) {
    if (type == ScalarType::Half) {
        store(static_cast<_Float16>(value), destination);
    } else if (type == ScalarType::BFloat) {
        store(bfloatBits(value), destination);
    } else {
        store(static_cast<float>(value), destination);
    }
}

void storeCount(std::uint64_t value, ScalarType type, std::byte* destination) {
    const ScalarFacts& facts = factsOf(type);
    if (facts.largest == 0) {
        storeReal(static_cast<double>(value), type, destination);
        return;
    }
    if (type == ScalarType::Bool) value %= 2;
    std::memcpy(destination, &value, sizeOf(type));
}

std::string formatScalar(ScalarType type, const std::byte* source) {
    const ScalarFacts& facts = factsOf(type);
    if (facts.largest == 0) return formatReal(type, source);
    std::uint64_t bits = 0;
    std::memcpy(&bits, source, sizeOf(type));
    if (type == ScalarType::Bool) return bits != 0 ? "true" : "false";
    if (bits <= facts.largest) return std::to_string(bits);
    return "-" + std::to_string((2 * (facts.largest + 1)) - bits);
}

}  // namespace ingot::cli
