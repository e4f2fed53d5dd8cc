#include "compiler/ir/passes.h"

#include "support/error.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

namespace ingot::ir {

using namespace llvm;

void runPasses(Module& module, std::string_view pipeline, TargetMachine* machine) {
    PipelineTuningOptions tuning;
    tuning.LoopVectorization = false;
    tuning.LoopInterleaving = false;
    PassBuilder builder(machine, tuning);
    builder.registerPipelineParsingCallback(
        [](StringRef name, FunctionPassManager& passes, ArrayRef<PassBuilder::PipelineElement>) {
            if (name != "infer-metal-spaces") return false;
            passes.addPass(InferAddressSpacesPass(0));
            return true;
        });

    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager callGraph;
    ModuleAnalysisManager modules;
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(callGraph);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, callGraph, modules);

    ModulePassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) failInternally(toString(std::move(error)));
    passes.run(module, modules);
}

void optimizeThread(Module& module) {
    runPasses(module,
              "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
              "loop-mssa(loop-instsimplify,loop-rotate,licm),simplifycfg,loop(loop-deletion),"
              "loop-unroll<O3;no-partial;no-peeling;no-runtime;no-upperbound>,"
              "sroa,infer-metal-spaces,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
              "gvn<no-pre;no-load-pre>,sccp,loop-mssa(licm),instcombine<no-verify-fixpoint>,dse,adce,simplifycfg),"
              "globaldce");
}

void verify(const Module& module, std::string_view after) {
    std::string problems;
    raw_string_ostream stream(problems);
    if (verifyModule(module, &stream)) failInternally(fmt::format("invalid IR after {}:\n{}", after, problems));
}

std::string toText(const Module& module) {
    std::string text;
    raw_string_ostream(text) << module;
    return text;
}

}  // namespace ingot::ir
