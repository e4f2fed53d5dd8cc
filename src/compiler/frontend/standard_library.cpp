#include "compiler/frontend/standard_library.h"

#include "compiler/frontend/frontend.h"
#include "support/error.h"
#include "support/file.h"

#include <clang/Basic/Version.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

#include <cstring>

namespace ingot::frontend {
namespace {

/// Starts a precompiled file. The thread marks follow, and then the AST.
struct FileHeader {
    std::uint64_t fingerprint = 0;
    std::uint64_t markBytes = 0;
    std::uint64_t astBytes = 0;
};

std::string sharedFolder() {
    return installRoot() / "share/ingot";
}

}  // namespace

const StandardLibrary& StandardLibrary::installed(bool fastFunctions) {
    if (fastFunctions) {
        static const StandardLibrary fast(sharedFolder(), true);
        return fast;
    }
    static const StandardLibrary precise(sharedFolder(), false);
    return precise;
}

std::string StandardLibrary::prelude() const {
    return fmt::format(R"(
# 1 "<built-in>" 3
#define __METAL__ 1
#define __INGOT_FAST_FUNCTIONS__ {}
extern "C" bool __ingot_is_defined(constant void*);
#define is_function_constant_defined(name) __ingot_is_defined(&name)
#include <metal_stdlib>
)",
                       fastFunctions_ ? 1 : 0);
}

StandardLibrary::StandardLibrary(std::string folder, bool fastFunctions)
    : folder_(std::move(folder)), fastFunctions_(fastFunctions) {
    const std::string root = folder_ + "/stdlib";
    std::error_code error;
    for (llvm::sys::fs::recursive_directory_iterator entry(root, error), end; !error && entry != end;
         entry.increment(error)) {
        if (auto text = llvm::MemoryBuffer::getFile(entry->path())) {
            headers_[std::string(libraryFolder) + entry->path().substr(root.size())] = std::move(*text);
        }
    }
    if (headers_.empty()) {
        fail(ErrorKind::NotFound, "the Metal standard library is not in {}; install Ingot again", root);
    }
    std::string summary = clang::getClangFullVersion() + INGOT_VERSION + prelude();
    for (const auto& [path, text] : headers_) {
        summary += fmt::format("\n{} {}", path, llvm::xxh3_64bits(text->getBuffer()));
    }
    fingerprint_ = llvm::xxh3_64bits(summary);
    loadPrecompiled();
}

void StandardLibrary::loadPrecompiled() {
    auto file = llvm::MemoryBuffer::getFile(precompiledFile(), false, /*RequiresNullTerminator=*/false);
    FileHeader header;
    if (!file || (*file)->getBufferSize() < sizeof header) {
        return;
    }
    std::memcpy(&header, (*file)->getBufferStart(), sizeof header);
    const llvm::StringRef body = (*file)->getBuffer().drop_front(sizeof header);
    if (header.fingerprint != fingerprint_ || header.markBytes > body.size() ||
        header.astBytes != body.size() - header.markBytes) {
        return;
    }
    const llvm::ArrayRef marks(reinterpret_cast<const std::uint32_t*>(body.data()),
                               header.markBytes / sizeof(std::uint32_t));
    precompiled_ = {body.drop_front(header.markBytes), marks};
    mapped_ = std::move(*file);
}

void StandardLibrary::store(const Precompiled& precompiled) const {
    const FileHeader header{fingerprint_, precompiled.threadMarks.size() * sizeof(std::uint32_t),
                            precompiled.ast.size()};
    std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
    bytes.append(reinterpret_cast<const char*>(precompiled.threadMarks.data()), header.markBytes);
    bytes += precompiled.ast;
    writeFileAtomically(precompiledFile(), bytes);
}

std::string StandardLibrary::precompiledPath() {
    return std::string(libraryFolder) + "/library.pch";
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> StandardLibrary::mount(const Precompiled* precompiled) const {
    auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    for (const auto& [path, text] : headers_) {
        files->addFileNoOwn(path, 0, *text);
    }
    if (precompiled != nullptr) {
        files->addFile(precompiledPath(), 0,
                       llvm::MemoryBuffer::getMemBuffer(precompiled->ast, "", /*RequiresNullTerminator=*/false));
    }
    return files;
}

}  // namespace ingot::frontend
