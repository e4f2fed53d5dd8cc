#include "compiler/frontend/source_files.h"

#include "compiler/frontend/frontend.h"
#include "support/error.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace ingot::frontend {
namespace {

// A snapshot is a list of fields, each "length:bytes": this version, the directory, the main file's name, and then
// the path, link target and text of each file.
constexpr llvm::StringLiteral snapshotVersion = "sources 1";

void appendField(std::string& snapshot, llvm::StringRef field) {
    snapshot += std::to_string(field.size()) + ':';
    snapshot += field;
}

[[noreturn]] void failDamaged() {
    fail(ErrorKind::Usage, "the source that this library holds is damaged; rebuild the library");
}

llvm::StringRef takeField(llvm::StringRef& snapshot) {
    std::size_t length = 0;
    if (snapshot.consumeInteger(10, length) || !snapshot.consume_front(":") || length > snapshot.size()) {
        failDamaged();
    }
    const llvm::StringRef field = snapshot.take_front(length);
    snapshot = snapshot.drop_front(length);
    return field;
}

llvm::IntrusiveRefCntPtr<SourceFiles> makeEmpty(llvm::StringRef directory, llvm::StringRef mainFile) {
    return llvm::makeIntrusiveRefCnt<SourceFiles>(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>(),
                                                  directory.str(), mainFile.str());
}

}  // namespace

SourceFiles::SourceFiles(llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory, std::string directory,
                         std::string mainFile)
    : ProxyFileSystem(memory),
      memory_(std::move(memory)),
      directory_(std::move(directory)),
      mainFile_(std::move(mainFile)) {
    llvm::cantFail(llvm::errorCodeToError(memory_->setCurrentWorkingDirectory(directory_)));
}

llvm::IntrusiveRefCntPtr<SourceFiles> SourceFiles::open(const abi::Source& source) {
    // Clang takes "-" for standard input.
    const std::string name = source.name.empty() || source.name == "-" ? "program_source" : source.name;
    if (source.text.size() > maxBytes) {
        fail(ErrorKind::Compile, "{}: error: the source has {} bytes, and the limit is {}", name, source.text.size(),
             maxBytes);
    }
    llvm::SmallString<256> directory(source.directory);
    if (const std::error_code error = llvm::sys::fs::make_absolute(directory)) {
        fail(ErrorKind::Usage, "cannot find the folder of '{}': {}", name, error.message());
    }
    auto files = makeEmpty(directory, name);
    if (!files->add(files->absolute(name), "", source.text)) {
        fail(ErrorKind::Usage, "'{}' cannot be the name of a source file", name);
    }
    files->readsDisk_ = true;
    return files;
}

llvm::IntrusiveRefCntPtr<SourceFiles> SourceFiles::restore(llvm::StringRef snapshot) {
    if (takeField(snapshot) != snapshotVersion) {
        failDamaged();
    }
    const llvm::StringRef directory = takeField(snapshot);
    auto files = makeEmpty(directory, takeField(snapshot));
    while (!snapshot.empty()) {
        const llvm::StringRef path = takeField(snapshot);
        const llvm::StringRef sameAs = takeField(snapshot);
        if (!files->add(path.str(), sameAs.str(), takeField(snapshot))) {
            failDamaged();
        }
    }
    return files;
}

std::string SourceFiles::snapshot() {
    readsDisk_ = false;
    std::string snapshot;
    appendField(snapshot, snapshotVersion);
    appendField(snapshot, directory_);
    appendField(snapshot, mainFile_);
    for (const File& file : files_) {
        appendField(snapshot, file.path);
        appendField(snapshot, file.sameAs);
        appendField(snapshot, file.text->getBuffer());
    }
    return snapshot;
}

std::vector<std::string> SourceFiles::headersRead() const {
    std::vector<std::string> paths;
    for (const File& file : llvm::drop_begin(files_)) {
        paths.push_back(file.path);
    }
    return paths;
}

llvm::ErrorOr<llvm::vfs::Status> SourceFiles::status(const llvm::Twine& path) {
    if (const std::error_code error = fetch(path)) {
        return error;
    }
    return memory_->status(path);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> SourceFiles::openFileForRead(const llvm::Twine& path) {
    if (const std::error_code error = fetch(path)) {
        return error;
    }
    return memory_->openFileForRead(path);
}

std::string SourceFiles::absolute(const llvm::Twine& path) const {
    llvm::SmallString<256> result;
    path.toVector(result);
    llvm::sys::path::make_absolute(directory_, result);
    llvm::sys::path::remove_dots(result);
    return result.str().str();
}

std::error_code SourceFiles::fetch(const llvm::Twine& path) {
    std::string name = absolute(path);
    if (!readsDisk_ || name.starts_with(libraryFolder) || memory_->exists(name)) {
        return {};
    }
    llvm::sys::fs::file_status status;
    if (const std::error_code error = llvm::sys::fs::status(name, status)) {
        missed_.insert(std::move(name));
        return error;
    }
    if (llvm::sys::fs::is_directory(status)) {
        memory_->addFile(name, 0, llvm::MemoryBuffer::getMemBuffer(""), {}, {},
                         llvm::sys::fs::file_type::directory_file);
        return {};
    }
    // A device or a pipe might never end.
    if (!llvm::sys::fs::is_regular_file(status)) {
        return std::make_error_code(std::errc::invalid_argument);
    }
    // `#pragma once` must know a file under each of its names.
    if (const auto known = pathByIdentity_.find(status.getUniqueID()); known != pathByIdentity_.end()) {
        add(std::move(name), known->second, "");
        return {};
    }
    if (bytes_ + status.getSize() > maxBytes) {
        return std::make_error_code(std::errc::file_too_large);
    }
    const auto text = llvm::MemoryBuffer::getFile(name, false, false, /*IsVolatile=*/true);
    if (!text) {
        return text.getError();
    }
    pathByIdentity_[status.getUniqueID()] = name;
    add(std::move(name), "", (*text)->getBuffer());
    return {};
}

bool SourceFiles::add(std::string path, std::string sameAs, llvm::StringRef text) {
    File file{std::move(path), std::move(sameAs), llvm::MemoryBuffer::getMemBufferCopy(text)};
    const bool added = file.sameAs.empty() ? memory_->addFileNoOwn(file.path, 0, *file.text)
                                           : memory_->addHardLink(file.path, file.sameAs);
    if (added) {
        bytes_ += text.size();
        files_.push_back(std::move(file));
    }
    return added;
}

}  // namespace ingot::frontend
