// The standard library's files and its precompiled form, found relative to the running program.
//
// Clang sees them in `libraryFolder` wherever they are installed, so the precompiled form stays valid when moved.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace ingot::frontend {

struct Precompiled {
    llvm::StringRef ast;
    /// The raw locations in `ThreadMarks`, which the AST does not hold.
    llvm::ArrayRef<std::uint32_t> threadMarks;
};

class StandardLibrary {
public:
    static const StandardLibrary& installed();

    /// `folder` holds `stdlib`, and perhaps `stdlib.pch`.
    explicit StandardLibrary(std::string folder);

    /// Null if it is missing or was made from other files.
    [[nodiscard]] const Precompiled* precompiled() const { return precompiled_ ? &*precompiled_ : nullptr; }
    void store(const Precompiled& precompiled) const;

    /// The headers, and `precompiled` (which may be null) at `precompiledPath`.
    [[nodiscard]] llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> mount(const Precompiled* precompiled) const;
    static std::string precompiledPath();

private:
    [[nodiscard]] std::string precompiledFile() const { return folder_ + "/stdlib.pch"; }
    void loadPrecompiled();

    std::string folder_;
    std::map<std::string, std::unique_ptr<llvm::MemoryBuffer>> headers_;
    std::uint64_t fingerprint_ = 0;
    std::unique_ptr<llvm::MemoryBuffer> mapped_;
    std::optional<Precompiled> precompiled_;
};

}  // namespace ingot::frontend
