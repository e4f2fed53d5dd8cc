#include "compiler/frontend/standard_library.h"

#include "compiler/frontend/frontend.h"
#include "support/error.h"
#include "support/file.h"
#include "support/hash.h"

#include <clang/Basic/Version.h>
#include <llvm/Support/FileSystem.h>

#include <cstring>

namespace ingot::frontend {
namespace {

/// Starts a precompiled file. The thread marks follow, and then the AST.
struct FileHeader {
    std::uint64_t fingerprint = 0;
    std::uint64_t markBytes = 0;
    std::uint64_t astBytes = 0;
};

}  // namespace

const StandardLibrary& StandardLibrary::installed() {
    static const StandardLibrary library(installRoot() / "share/ingot");
    return library;
}

StandardLibrary::StandardLibrary(std::string folder) : folder_(std::move(folder)) {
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
    std::string summary = clang::getClangFullVersion() + INGOT_VERSION;
    for (const auto& [path, text] : headers_) {
        summary += fmt::format("\n{} {}", path, digestOf(text->getBuffer()).hex());
    }
    fingerprint_ = digestOf(summary).low;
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
