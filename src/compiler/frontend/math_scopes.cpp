#include "compiler/frontend/math_scopes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

namespace ingot::frontend {
namespace {

/// What pragmas take away from the unit's options.
struct Restrictions {
    bool noRewriting = false;
    bool noFusingAcrossStatements = false;
    bool noFusing = false;

    auto operator<=>(const Restrictions&) const = default;
};

void gather(const clang::Stmt* statement, const clang::LangOptions& language, Restrictions& restrictions) {
    if (statement == nullptr) {
        return;
    }
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement); call != nullptr && call->hasStoredFPFeatures()) {
        const clang::FPOptions here = call->getFPFeaturesInEffect(language);
        restrictions.noRewriting |= !here.getAllowFPReassociate();
        restrictions.noFusingAcrossStatements |= !here.allowFPContractAcrossStatement();
        restrictions.noFusing |= here.getFPContractMode() == clang::LangOptions::FPM_Off;
    }
    for (const clang::Stmt* child : statement->children()) {
        gather(child, language, restrictions);
    }
}

void restrict(llvm::Instruction& instruction, Restrictions restrictions) {
    if (!llvm::isa<llvm::FPMathOperator>(instruction)) {
        return;
    }
    llvm::FastMathFlags flags = restrictions.noRewriting ? llvm::FastMathFlags() : instruction.getFastMathFlags();
    flags.setAllowContract(instruction.hasAllowContract() && !restrictions.noFusingAcrossStatements);
    instruction.copyFastMathFlags(flags);
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (restrictions.noFusing && call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fmuladd) {
        llvm::IRBuilder<> builder(&instruction);
        llvm::Value* product = builder.CreateFMul(call->getArgOperand(0), call->getArgOperand(1));
        instruction.replaceAllUsesWith(builder.CreateFAdd(product, call->getArgOperand(2)));
        instruction.eraseFromParent();
    }
}

class Restrictor {
public:
    explicit Restrictor(clang::CodeGenerator& generator) : generator_(generator) {}

    void visit(llvm::Function& function) {
        const clang::FunctionDecl* source = userSourceOf(function);
        if (source == nullptr) {
            return;
        }
        Restrictions restrictions;
        gather(source->getBody(), source->getASTContext().getLangOpts(), restrictions);
        if (restrictions != Restrictions()) {
            redirectCalls(function, restrictions);
        }
    }

private:
    const clang::FunctionDecl* userSourceOf(const llvm::Function& function) {
        const auto* source =
            llvm::dyn_cast_or_null<clang::FunctionDecl>(generator_.GetDeclForMangledName(function.getName()));
        return source != nullptr && !source->getASTContext().getSourceManager().isInSystemHeader(source->getLocation())
                   ? source
                   : nullptr;
    }

    void redirectCalls(llvm::Function& caller, Restrictions restrictions) {
        for (llvm::Instruction& instruction : llvm::instructions(caller)) {
            auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
            if (callee != nullptr && !callee->isDeclaration() && userSourceOf(*callee) == nullptr) {
                call->setCalledFunction(copyOf(*callee, restrictions));
            }
        }
    }

    llvm::Function* copyOf(llvm::Function& function, Restrictions restrictions) {
        llvm::Function*& copy = copies_[{&function, restrictions}];
        if (copy == nullptr) {
            llvm::ValueToValueMapTy values;
            copy = llvm::CloneFunction(&function, values);
            for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*copy))) {
                restrict(instruction, restrictions);
            }
            redirectCalls(*copy, restrictions);
        }
        return copy;
    }

    clang::CodeGenerator& generator_;
    std::map<std::pair<llvm::Function*, Restrictions>, llvm::Function*> copies_;
};

}  // namespace

void restrictLibraryMath(llvm::Module& module, clang::CodeGenerator& generator) {
    Restrictor restrictor(generator);
    for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
        restrictor.visit(*function);
    }
}

}  // namespace ingot::frontend
