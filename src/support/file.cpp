#include "support/file.h"

#include "support/error.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

namespace ingot {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failOnFile(std::string_view action, const fs::path& path) {
    const ErrorKind kind = errno == ENOENT ? ErrorKind::NotFound : ErrorKind::Usage;
    fail(kind, "cannot {} '{}': {}", action, path.string(), systemError());
}

fs::path findInstallRoot() {
    Dl_info info{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&findInstallRoot), &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    const bool isProgram = module == nullptr || *module->l_name == '\0';
    std::error_code ignored;
    return fs::canonical(isProgram ? "/proc/self/exe" : module->l_name, ignored).parent_path().parent_path();
}

// The loader's path may be relative, so it is resolved before the program can change its directory.
[[maybe_unused]] const fs::path& rootAtLoad = installRoot();

}  // namespace

std::string readFile(const fs::path& path) {
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!file || fstat(file.get(), &status) != 0) {
        failOnFile("read", path);
    }
    // Pipes and the files of /proc report no size.
    std::string bytes(static_cast<std::size_t>(status.st_size) + 4096, '\0');
    std::size_t size = 0;
    while (const ssize_t count = read(file.get(), bytes.data() + size, bytes.size() - size)) {
        if (count < 0 && errno != EINTR) {
            failOnFile("read", path);
        }
        size += count < 0 ? 0 : static_cast<std::size_t>(count);
        if (size == bytes.size()) {
            bytes.resize(size * 2);
        }
    }
    bytes.resize(size);
    return bytes;
}

void writeFileAtomically(const fs::path& path, std::string_view bytes) {
    writeFileAtomically(path, {bytes});
}

void writeFileAtomically(const fs::path& path, std::initializer_list<std::string_view> parts) {
    const auto writeParts = [&](const FileDescriptor& file) {
        return std::ranges::all_of(parts, [&](std::string_view part) { return file.writeAll(part); });
    };
    std::error_code missing;
    if (fs::is_other(path, missing)) {
        const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (!file || !writeParts(file)) {
            failOnFile("write", path);
        }
        return;
    }
    const fs::path linked = fs::canonical(path, missing);
    const fs::path& target = missing ? path : linked;

    static std::atomic<unsigned> serial = 0;
    fs::path temporary;
    FileDescriptor file;
    while (!file) {
        temporary = target.parent_path() / fmt::format(".ingot-{}-{}.tmp", getpid(), serial++);
        file = FileDescriptor(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (!file && errno != EEXIST) {
            failOnFile("write", path);
        }
    }
    if (!writeParts(file) || rename(temporary.c_str(), target.c_str()) != 0) {
        const int reason = errno;
        unlink(temporary.c_str());
        errno = reason;
        failOnFile("write", path);
    }
}

const fs::path& installRoot() {
    static const auto* const root = new fs::path(findInstallRoot());
    return *root;
}

FileDescriptor::~FileDescriptor() {
    if (number_ >= 0) {
        close(number_);
    }
}

bool FileDescriptor::writeAll(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = write(number_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) {
            return false;
        }
        bytes.remove_prefix(count < 0 ? 0 : static_cast<std::size_t>(count));
    }
    return true;
}

std::string systemError() {
    return std::generic_category().message(errno);
}

}  // namespace ingot
