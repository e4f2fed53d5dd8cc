// Whole files, with errors that name the path and the reason.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace ingot {

std::string readFile(const std::filesystem::path& path);

/// Readers see the old file or the whole new one, never a part. Devices and pipes are written in place.
void writeFileAtomically(const std::filesystem::path& path, std::string_view bytes);
void writeFileAtomically(const std::filesystem::path& path, std::initializer_list<std::string_view> parts);

/// The folder that holds `bin`, `lib` and `share`, found from the file that this code was loaded from.
const std::filesystem::path& installRoot();

class FileDescriptor {
public:
    FileDescriptor() = default;
    explicit FileDescriptor(int number) : number_(number) {}
    FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    FileDescriptor& operator=(FileDescriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~FileDescriptor();

    [[nodiscard]] int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

    /// False on failure, with the reason in `errno`.
    [[nodiscard]] bool writeAll(std::string_view bytes) const;

private:
    int number_ = -1;
};

/// What `errno` holds, in words.
std::string systemError();

}  // namespace ingot
