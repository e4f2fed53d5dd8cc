// Foundation's objects to and from plain C++ values. The caller owns what `new...` returns.
#pragma once

#include "metal/object.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::metal {

using Objects = std::vector<Ref<NS::Object>>;

Ref<NS::AutoreleasePool> openPool();

NS::String* newString(std::string text);
inline Ref<NS::String> stringRef(std::string text) { return NS::TransferPtr(newString(std::move(text))); }
/// Empty for null.
std::string_view textOf(const NS::String* string);

NS::Array* newArray(Objects objects);
/// Empty for null.
std::span<const Ref<NS::Object>> objectsOf(const NS::Array* array);

NS::Error* newError(NS::ErrorDomain domain, NS::Integer code, std::string description);

/// Throws if `url` is null.
std::string pathOf(const NS::URL* url);

/// Throws unless `range` lies within the first `count` of `what`.
void checkRange(NS::Range range, NS::UInteger count, std::string_view what);

}  // namespace ingot::metal
