#include "compiler/frontend/kernel_emitter.h"

#include "compiler/frontend/declaration_collector.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/kernel_module.h"
#include "compiler/frontend/library_contents.h"
#include "compiler/frontend/math_scopes.h"
#include "compiler/frontend/parse.h"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>
#include <fmt/core.h>
#include <llvm/IR/Module.h>

namespace ingot::frontend {
namespace {

/// A global of type `long` that holds `value`, which may read function constants.
void emitValue(clang::CodeGenerator& generator, clang::Sema& sema, const std::string& symbol, clang::Expr* value) {
    if (value == nullptr) {
        return;
    }
    clang::ASTContext& ast = sema.getASTContext();
    auto* variable = clang::VarDecl::Create(ast, ast.getTranslationUnitDecl(), value->getExprLoc(), value->getExprLoc(),
                                            &ast.Idents.get(symbol), ast.LongTy, nullptr, clang::SC_None);
    variable->setInit(value);
    generator.HandleTopLevelDecl(clang::DeclGroupRef(variable));
}

void reportUndefined(clang::CodeGenerator& generator, const llvm::Module& module, clang::DiagnosticsEngine& engine) {
    for (const llvm::GlobalObject& global : module.global_objects()) {
        if (!global.isDeclaration() || global.use_empty() || global.getName().starts_with("llvm.") ||
            global.getName().starts_with("__ingot_") || global.getName().starts_with("ingot.")) {
            continue;
        }
        const auto* declaration =
            llvm::dyn_cast_or_null<clang::NamedDecl>(generator.GetDeclForMangledName(global.getName()));
        reportError(engine, declaration != nullptr ? declaration->getLocation() : clang::SourceLocation(),
                    fmt::format("'{}' is used but never defined; Ingot does not link one file to another",
                                declaration != nullptr ? declaration->getNameAsString() : global.getName().str()));
    }
}

}  // namespace

void instantiateKernel(Parse& parse, const LibraryContents& contents, std::size_t kernel) {
    clang::FunctionDecl* function = contents.kernels[kernel].function;
    if (function->isDefined()) {
        return;
    }
    clang::Sema& sema = parse.clang().getSema();
    sema.InstantiateFunctionDefinition(function->getPointOfInstantiation(), function, /*Recursive=*/true,
                                       /*DefinitionRequired=*/true, /*AtEndOfTU=*/true);
    sema.PerformPendingInstantiations();
    if (!function->isDefined() && !parse.failed()) {
        reportError(sema.getDiagnostics(), function->getPointOfInstantiation(),
                    "the kernel template has no definition");
    }
}

std::unique_ptr<llvm::Module> emitKernel(llvm::LLVMContext& context, Parse& parse, const LibraryContents& contents,
                                         std::size_t kernel) {
    instantiateKernel(parse, contents, kernel);
    if (parse.failed()) {
        return nullptr;
    }
    clang::CompilerInstance& clang = parse.clang();
    const Kernel& source = contents.kernels[kernel];
    const auto generator = clang::CreateLLVMCodeGen(clang, contents.reflection.kernels[kernel].name, context);
    generator->Initialize(clang.getASTContext());
    parse.declarations().offerDefinitionsTo(generator.get());
    const clang::GlobalDecl function(source.function);
    generator->GetAddrOfGlobal(function, /*isForDefinition=*/false);
    for (const auto [i, argument] : llvm::enumerate(source.arguments)) {
        emitValue(*generator, clang.getSema(), indexSymbol(i), argument.index);
        emitValue(*generator, clang.getSema(), conditionSymbol(i), argument.condition);
    }
    generator->HandleTranslationUnit(clang.getASTContext());
    parse.declarations().offerDefinitionsTo(nullptr);
    std::unique_ptr<llvm::Module> module = generator->ReleaseModule();
    if (!module) {
        return nullptr;
    }

    for (const auto [variable, constant] : llvm::zip(contents.constants, contents.reflection.constants)) {
        if (llvm::GlobalValue* global = module->getNamedValue(generator->GetMangledName(variable))) {
            global->setName(constantSymbol(constant.index));
        }
    }
    EntryPoint entry{.function = generator->GetMangledName(function).str(), .inputs = source.inputs};
    for (const auto& [variable, value] : contents.builtinVariables) {
        entry.builtinVariables.emplace_back(generator->GetMangledName(variable), value);
    }
    restrictLibraryMath(*module, *generator);
    tidyKernelModule(*module);
    if (parse.source().usesCoherentMemory) {
        fenceBarriers(*module);
    }
    addEntryFunction(*module, entry);
    reportUndefined(*generator, *module, clang.getDiagnostics());
    return parse.failed() ? nullptr : std::move(module);
}

}  // namespace ingot::frontend
