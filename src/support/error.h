// The exception that everything inside Ingot throws. The public API and the command turn it into their own forms.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace ingot {

enum class ErrorKind : std::uint8_t {
    Usage,        ///< Bad input or a misused API.
    Compile,      ///< Source that does not compile; the message holds the diagnostics.
    Unsupported,  ///< Valid Metal that Ingot does not offer; the message names the feature.
    NotFound,     ///< A file, kernel or device that does not exist.
    Fault,        ///< A kernel failed while it ran.
    Timeout,      ///< A kernel passed its time limit.
    OutOfMemory,
    Internal,  ///< A bug in Ingot.
};

class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
    [[nodiscard]] ErrorKind kind() const { return kind_; }

private:
    ErrorKind kind_;
};

template <class... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw Error(kind, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// For a state that only a bug in Ingot can reach.
[[noreturn]] void failInternally(const std::string& what);

}  // namespace ingot
