#include "support/environment.h"

#include "support/error.h"

#include <charconv>
#include <cmath>
#include <cstdlib>

namespace ingot {

std::optional<std::string> environmentText(const char* name) {
    const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    if (text == nullptr || *text == '\0') {
        return std::nullopt;
    }
    return text;
}

std::optional<double> environmentNumber(const char* name) {
    const auto text = environmentText(name);
    if (!text) {
        return std::nullopt;
    }
    double value = 0;
    const char* end = text->data() + text->size();
    const auto [stop, error] = std::from_chars(text->data(), end, value);
    if (error != std::errc() || stop != end || !std::isfinite(value) || value < 0) {
        fail(ErrorKind::Usage, "{} is '{}', but it must be a positive number", name, *text);
    }
    return value == 0 ? std::nullopt : std::optional(value);
}

}  // namespace ingot
