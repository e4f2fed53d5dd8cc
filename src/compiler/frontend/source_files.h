// The user's files, as Clang sees them.
//
// Each file is read from disk once and kept, so a unit can be parsed again, in another process or on another machine,
// with the same macros, lines and columns as the first time.
#pragma once

#include "abi/library.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <set>
#include <string>
#include <system_error>
#include <vector>

namespace ingot::frontend {

class SourceFiles final : public llvm::vfs::ProxyFileSystem {
public:
    /// Of the source and all its headers together.
    static constexpr std::size_t maxBytes = std::size_t{64} << 20;

    /// Looks on disk for the headers that Clang asks for, until `snapshot` is called.
    static llvm::IntrusiveRefCntPtr<SourceFiles> open(const abi::Source& source);
    static llvm::IntrusiveRefCntPtr<SourceFiles> restore(llvm::StringRef snapshot);

    SourceFiles(llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory, std::string directory,
                std::string mainFile);

    [[nodiscard]] const std::string& directory() const { return directory_; }
    [[nodiscard]] const std::string& mainFile() const { return mainFile_; }
    [[nodiscard]] std::vector<std::string> headersRead() const;
    [[nodiscard]] std::vector<std::string> pathsMissed() const { return {missed_.begin(), missed_.end()}; }
    std::string snapshot();

    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

private:
    struct File {
        std::string path;
        std::string sameAs;  ///< The path of an earlier file, if this is a link to it.
        std::unique_ptr<llvm::MemoryBuffer> text;
    };

    [[nodiscard]] std::string absolute(const llvm::Twine& path) const;
    std::error_code fetch(const llvm::Twine& path);
    bool add(std::string path, std::string sameAs, llvm::StringRef text);

    llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory_;
    std::string directory_;
    std::string mainFile_;
    std::vector<File> files_;
    std::map<llvm::sys::fs::UniqueID, std::string> pathByIdentity_;
    std::set<std::string> missed_;
    std::size_t bytes_ = 0;
    bool readsDisk_ = false;
};

}  // namespace ingot::frontend
