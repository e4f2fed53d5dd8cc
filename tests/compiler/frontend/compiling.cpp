#include "compiler/frontend/compiling.h"

#include "compiler/frontend/frontend.h"
#include "support/error.h"

#include <gtest/gtest.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

namespace ingot::test {
namespace {

void expectKernelIr(const llvm::Module& module, const std::string& text) {
    std::string problems;
    llvm::raw_string_ostream out(problems);
    EXPECT_FALSE(llvm::verifyModule(module, &out)) << problems;
    for (const llvm::Function& function : module) {
        const llvm::StringRef name = function.getName();
        EXPECT_TRUE(function.isDeclaration() ? function.isIntrinsic() || name.starts_with("__ingot_")
                                             : function.hasInternalLinkage() != (name == "ingot.kernel"))
            << name.str();
    }
    for (const llvm::GlobalVariable& variable : module.globals()) {
        ASSERT_TRUE(variable.hasInternalLinkage()) << variable.getName().str();
        EXPECT_TRUE(variable.getAddressSpace() == 3 ? llvm::isa<llvm::UndefValue>(variable.getInitializer())
                                                    : variable.isConstant())
            << variable.getName().str();
    }
    for (const char* banned : {" nnan ", " ninf ", " optnone", " noinline", "!tbaa", "llvm.lifetime", "mustprogress",
                               "annotation", " noalias %", "__ingot_is_defined"}) {
        EXPECT_EQ(text.find(banned), std::string::npos) << banned;
    }
}

}  // namespace

abi::Source sourceOf(std::string_view text, const abi::CompileOptions& options) {
    return {.name = "test.metal",
            .directory = "/",
            .text = "#include <metal_stdlib>\nusing namespace metal;\n#line 1\n" + std::string(text),
            .options = options};
}

abi::Unit unitOf(std::string_view text, const abi::CompileOptions& options) {
    return frontend::compile(sourceOf(text, options)).unit;
}

KernelText load(const abi::Unit& unit, const abi::Specialization& specialization) {
    llvm::LLVMContext context;
    const frontend::LoadedKernel loaded = frontend::loadKernel(context, unit, specialization);
    KernelText result{.arguments = loaded.arguments};
    llvm::raw_string_ostream(result.ir) << *loaded.module;
    expectKernelIr(*loaded.module, result.ir);
    return result;
}

std::string errorOf(const abi::Source& source) {
    try {
        const abi::Unit unit = frontend::compile(source).unit;
        for (const abi::KernelInfo& kernel : unit.reflection.kernels) {
            load(unit, {.kernel = kernel.name});
        }
        return "";
    } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::Compile) << error.what();
        return error.what();
    }
}

}  // namespace ingot::test
