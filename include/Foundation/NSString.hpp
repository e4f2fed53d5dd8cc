#pragma once

#include "NSObject.hpp"
#include "NSRange.hpp"

/// A string that lives as long as the program.
#define MTLSTR(literal)                                                         \
    ([] {                                                                       \
        static NS::String* const ingotString = NS::MakeConstantString(literal); \
        return ingotString;                                                     \
    }())

namespace NS {

using unichar = unsigned short;

/// Text that is given as ASCII keeps any other bytes that it holds, as if it were UTF-8.
enum StringEncoding : UInteger { ASCIIStringEncoding = 1, UTF8StringEncoding = 4, ISOLatin1StringEncoding = 5 };

using StringCompareOptions = UInteger;
enum : StringCompareOptions { CaseInsensitiveSearch = 1, LiteralSearch = 2, BackwardsSearch = 4, AnchoredSearch = 8 };

/// Lengths and positions count UTF-16 code units. Only ASCII letters have a case.
class String : public Copying<String> {
public:
    static String* string() { return alloc()->autorelease(); }
    static String* string(const String* other) { return alloc()->init(other)->autorelease(); }
    static String* string(const char* text, StringEncoding encoding) {
        return alloc()->init(text, encoding)->autorelease();
    }

    static String* alloc();
    String* init() { return this; }
    String* init(const String* other);
    String* init(const char* text, StringEncoding encoding);
    String* init(void* bytes, UInteger length, StringEncoding encoding, bool freeBuffer);

    UInteger length() const;
    unichar character(UInteger index) const;

    const char* utf8String() const;
    const char* fileSystemRepresentation() const { return utf8String(); }
    const char* cString(StringEncoding encoding) const;
    UInteger lengthOfBytes(StringEncoding encoding) const;
    UInteger maximumLengthOfBytes(StringEncoding encoding) const { return lengthOfBytes(encoding); }

    bool isEqualToString(const String* other) const { return isEqual(other); }
    ComparisonResult caseInsensitiveCompare(const String* other) const;
    Range rangeOfString(const String* wanted, StringCompareOptions options) const;
    String* stringByAppendingString(const String* other) const;
};

/// Releasing the result has no effect.
String* MakeConstantString(const char* text);

}  // namespace NS
