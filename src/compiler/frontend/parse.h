// One run of Clang over a unit, kept alive afterwards so that templates can still be instantiated.
#pragma once

#include "abi/library.h"
#include "compiler/frontend/address_spaces.h"
#include "compiler/frontend/repairs.h"
#include "compiler/frontend/token_rewriter.h"
#include "compiler/frontend/tokens.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>
#include <string>

namespace clang {
class CompilerInstance;
}

namespace ingot::frontend {

class DeclarationCollector;
class DiagnosticLog;
class SourceFiles;
class StandardLibrary;

class Parse {
public:
    /// Parses with the edits in `repairs`, and adds to it those that errors call for, now or later.
    Parse(const StandardLibrary& library, const llvm::IntrusiveRefCntPtr<SourceFiles>& files,
          const abi::CompileOptions& options, Repairs& repairs);
    ~Parse();

    /// Parses the library alone, and stores it precompiled.
    static void precompile(const StandardLibrary& library);

    [[nodiscard]] clang::CompilerInstance& clang() const { return *clang_; }
    [[nodiscard]] DeclarationCollector& declarations() const { return *declarations_; }
    [[nodiscard]] const Rewritten& source() const { return rewritten_; }
    [[nodiscard]] bool failed() const;
    std::string takeDiagnostics();

private:
    class Action;
    enum class Purpose : std::uint8_t { Compile, Precompile };

    Parse(Purpose purpose, const StandardLibrary& library, const llvm::IntrusiveRefCntPtr<SourceFiles>& files,
          const abi::CompileOptions& options, Repairs& repairs);

    Tokens tokens_;
    Rewritten rewritten_;
    ThreadMarks threadMarks_;
    std::unique_ptr<DiagnosticLog> log_;
    std::unique_ptr<clang::CompilerInstance> clang_;
    std::unique_ptr<Action> action_;
    DeclarationCollector* declarations_ = nullptr;
};

}  // namespace ingot::frontend
