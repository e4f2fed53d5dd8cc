#include "devices/host/native_code.h"

#include "support/error.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>

namespace ingot::devices {
namespace {

// A debugger reads the code by its path, so the file stays open, unless that might starve the program of descriptors.
constexpr int maxDescriptorKept = 128;

/// The loader takes a path that it has seen for the same library, and descriptors are reused. So each load spells
/// its path differently.
std::string uniquePathOf(const FileDescriptor& file) {
    static std::atomic<std::uint64_t> loads = 0;
    std::error_code noProc;
    std::string path = std::filesystem::canonical("/proc/self", noProc) / "fd/";
    for (std::uint64_t bits = loads++; bits != 0; bits >>= 1) {
        path += (bits & 1) != 0 ? "./" : "/";
    }
    return path + std::to_string(file.get());
}

}  // namespace

NativeCode::NativeCode(std::string_view sharedObject) : file_(memfd_create("ingot-kernel", MFD_CLOEXEC)) {
    if (!file_ || !file_.writeAll(sharedObject)) {
        fail(ErrorKind::OutOfMemory, "cannot make a file in memory for a kernel's code: {}", systemError());
    }
    library_ = dlopen(uniquePathOf(file_).c_str(), RTLD_NOW | RTLD_LOCAL);
    entry_ = library_ == nullptr ? nullptr : dlsym(library_, abi::entryName);
    if (entry_ == nullptr) {
        failInternally(fmt::format("cannot load a kernel's code: {}", dlerror()));
    }
    if (file_.get() > maxDescriptorKept) {
        file_ = {};
    }
}

void* NativeCode::symbol(const char* name) const {
    return dlsym(library_, name);
}

NativeCode::~NativeCode() {
    dlclose(library_);
}

}  // namespace ingot::devices
