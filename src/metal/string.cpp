#include "metal/call.h"
#include "metal/foundation.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace ingot::metal {
namespace {

bool isAscii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; });
}

// A byte that starts no valid sequence stands for one replacement character.
std::u16string toUtf16(std::string_view text) {
    std::u16string units;
    while (!text.empty()) {
        const auto lead = static_cast<unsigned char>(text.front());
        const auto length = static_cast<std::size_t>(std::countl_one(lead));
        char32_t point = lead & (0x7FU >> length);
        std::size_t taken = 1;
        for (; taken < std::min(length, text.size()) && (text[taken] & 0xC0) == 0x80; ++taken) {
            point = (point << 6U) | (text[taken] & 0x3F);
        }
        if (length == 1 || length > 4 || taken < length || point > 0x10FFFF) point = 0xFFFD;
        if (point > 0xFFFF) units += static_cast<char16_t>(0xD7C0 + (point >> 10U));
        units += static_cast<char16_t>(point > 0xFFFF ? 0xDC00 + (point & 0x3FFU) : point);
        text.remove_prefix(taken);
    }
    return units;
}

std::string toUtf8(std::string_view bytes, NS::StringEncoding encoding) {
    if (encoding != NS::ISOLatin1StringEncoding) return std::string(bytes);
    std::string text;
    for (const unsigned char letter : bytes) {
        if (letter >= 0x80) text += static_cast<char>(0xC0U | (letter >> 6U));
        text += static_cast<char>(letter >= 0x80 ? letter & 0xBFU : letter);
    }
    return text;
}

std::u16string unitsOf(const NS::String* string, bool foldCase) {
    std::u16string units = toUtf16(textOf(string));
    for (char16_t& unit : units) {
        if (foldCase && unit >= 'A' && unit <= 'Z') unit += 'a' - 'A';
    }
    return units;
}

}  // namespace

template <>
struct State<NS::String> : Object {
    void assign(std::string utf8) {
        text = std::move(utf8);
        if (!isAscii(text)) wide = toUtf16(text);
    }
    [[nodiscard]] NS::UInteger length() const { return wide.empty() ? text.size() : wide.size(); }
    [[nodiscard]] NS::UInteger hash() const override { return std::hash<std::string>{}(text); }
    [[nodiscard]] std::string describe() const override { return text; }
    [[nodiscard]] bool equals(const Object& other) const override {
        const auto* string = dynamic_cast<const State*>(&other);
        return string != nullptr && string->text == text;
    }

    std::string text;
    std::u16string wide;  ///< Only for text that is not ASCII.
};

NS::String* newString(std::string text) {
    NS::String* string = NS::String::alloc();
    stateOf(string)->assign(std::move(text));
    return string;
}

std::string_view textOf(const NS::String* string) {
    return string == nullptr ? std::string_view() : stateOf(string)->text;
}

}  // namespace ingot::metal

using namespace ingot::metal;

namespace NS {

String* MakeConstantString(const char* text) { return immortal(newString(text)); }

String* String::alloc() { return make<String>(); }

String* String::init(const String* other) {
    call(this, [&](auto& self) { self.assign(std::string(textOf(other))); });
    return this;
}

String* String::init(const char* text, StringEncoding encoding) {
    call(this, [&](auto& self) { self.assign(toUtf8(text == nullptr ? "" : text, encoding)); });
    return this;
}

String* String::init(void* bytes, UInteger length, StringEncoding encoding, bool freeBuffer) {
    call(this, [&](auto& self) {
        self.assign(toUtf8({static_cast<const char*>(bytes), length}, encoding));
        if (freeBuffer) std::free(bytes);
    });
    return this;
}

UInteger String::length() const {
    return call(this, [](auto& self) { return self.length(); });
}

unichar String::character(UInteger index) const {
    return call(this, [&](auto& self) -> unichar {
        checkRange({index, 1}, self.length(), "characters");
        return self.wide.empty() ? self.text[index] : self.wide[index];
    });
}

const char* String::utf8String() const {
    return call(this, [](auto& self) { return self.text.c_str(); });
}

const char* String::cString(StringEncoding encoding) const {
    return call(this, [&](auto& self) -> const char* {
        // Even as ASCII, because a message that quotes a line of source is better printed than null.
        if (encoding != ISOLatin1StringEncoding || self.wide.empty()) return self.text.c_str();
        if (std::ranges::max(self.wide) > 0xFF) return nullptr;
        const std::string latin(self.wide.begin(), self.wide.end());
        return static_cast<const char*>(Data::data(latin.c_str(), latin.size() + 1)->bytes());
    });
}

UInteger String::lengthOfBytes(StringEncoding encoding) const {
    return encoding == ISOLatin1StringEncoding ? length() : textOf(this).size();
}

ComparisonResult String::caseInsensitiveCompare(const String* other) const {
    return call(this, [&](auto&) {
        return static_cast<ComparisonResult>(std::clamp(unitsOf(this, true).compare(unitsOf(other, true)), -1, 1));
    });
}

Range String::rangeOfString(const String* wanted, StringCompareOptions options) const {
    return call(this, [&](auto&) -> Range {
        const bool foldCase = (options & CaseInsensitiveSearch) != 0;
        const bool backwards = (options & BackwardsSearch) != 0;
        const std::u16string whole = unitsOf(this, foldCase);
        const std::u16string part = unitsOf(wanted, foldCase);
        const std::size_t at = backwards ? whole.rfind(part) : whole.find(part);
        const bool adrift = (options & AnchoredSearch) != 0 && at != (backwards ? whole.size() - part.size() : 0);
        if (part.empty() || at == std::u16string::npos || adrift) return {NotFound, 0};
        return {at, part.size()};
    });
}

String* String::stringByAppendingString(const String* other) const {
    return call(this, [&](auto& self) { return newString(self.text + std::string(textOf(other)))->autorelease(); });
}

}  // namespace NS
