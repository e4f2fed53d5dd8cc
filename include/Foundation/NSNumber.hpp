#pragma once

#include "NSObject.hpp"

#include <type_traits>

namespace NS {

class Number : public Copying<Number> {
public:
    template <class Arithmetic>
    static Number* number(Arithmetic value) {
        return alloc()->init(value)->autorelease();
    }

    static Number* alloc();
    Number* init(long long value);
    Number* init(unsigned long long value);
    Number* init(float value);
    Number* init(double value);
    template <class Integral>
    Number* init(Integral value) {
        using Wide = std::conditional_t<std::is_unsigned_v<Integral>, unsigned long long, long long>;
        return init(static_cast<Wide>(value));
    }

    bool boolValue() const { return doubleValue() != 0; }
    char charValue() const { return static_cast<char>(longLongValue()); }
    short shortValue() const { return static_cast<short>(longLongValue()); }
    int intValue() const { return static_cast<int>(longLongValue()); }
    long longValue() const { return static_cast<long>(longLongValue()); }
    Integer integerValue() const { return longValue(); }
    long long longLongValue() const { return static_cast<long long>(unsignedLongLongValue()); }
    unsigned char unsignedCharValue() const { return static_cast<unsigned char>(unsignedLongLongValue()); }
    unsigned short unsignedShortValue() const { return static_cast<unsigned short>(unsignedLongLongValue()); }
    unsigned int unsignedIntValue() const { return static_cast<unsigned int>(unsignedLongLongValue()); }
    unsigned long unsignedLongValue() const { return static_cast<unsigned long>(unsignedLongLongValue()); }
    UInteger unsignedIntegerValue() const { return unsignedLongValue(); }
    unsigned long long unsignedLongLongValue() const;
    float floatValue() const { return static_cast<float>(doubleValue()); }
    double doubleValue() const;
    String* stringValue() const { return description(); }

    bool isEqualToNumber(const Number* other) const { return isEqual(other); }
    ComparisonResult compare(const Number* other) const;
};

}  // namespace NS
