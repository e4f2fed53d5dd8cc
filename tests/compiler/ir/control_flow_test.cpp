// The passes that decide which lanes execute together, on IR written as text.
#include "compiler/ir/explicit_masks.h"
#include "compiler/ir/loop_polls.h"
#include "compiler/ir/passes.h"
#include "compiler/ir/pin_reconvergence.h"
#include "compiler/ir/structurize.h"

#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/SourceMgr.h>

namespace ingot::ir {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class ControlFlow : public testing::Test {
protected:
    /// `body` follows the entry block's definitions of `%lane` and `%odd`, which are divergent.
    llvm::Function& parse(const std::string& body) {
        const std::string text = R"(
            declare i32 @__ingot_lane()
            declare i32 @__ingot_simdgroup()
            declare i32 @__ingot_simd_ballot(i1)
            declare void @__ingot_barrier()
            define void @f(ptr %p, i32 %n, i1 %u) {
            entry:
              %lane = call i32 @__ingot_lane()
              %odd = trunc i32 %lane to i1
            )" + body + "}";
        llvm::SMDiagnostic problem;
        module_ = llvm::parseAssemblyString(text, problem, context_);
        if (!module_) throw std::invalid_argument(problem.getMessage().str());
        annotateIntrinsics(*module_);
        return function();
    }

    llvm::Function& function() { return *module_->getFunction("f"); }
    llvm::Value* value(const char* name) { return function().getValueSymbolTable()->lookup(name); }
    llvm::BasicBlock* block(const char* name) { return llvm::cast<llvm::BasicBlock>(value(name)); }

    Divergence structured(const std::string& body, Scope scope = Scope::Simdgroup) {
        structurize(parse(body), scope);
        verify(*module_, "structurize");
        return {function(), scope};
    }

    void maskWholeSimdgroups(const std::string& body) {
        llvm::Function& parsed = parse(body);
        makeMasksExplicit(parsed, Header(parsed.getArg(0), {.shape = abi::Extent{64, 1, 1}}));
        verify(*module_, "makeMasksExplicit");
    }

    llvm::LLVMContext context_;
    std::unique_ptr<llvm::Module> module_;
};

TEST_F(ControlFlow, UniformBranchesAreNotRegions) {
    const Divergence divergence = structured(R"(
          br i1 %u, label %a, label %b
        a: br label %end
        b: br label %end
        end: %x = phi i32 [1, %a], [2, %b]
          store i32 %x, ptr %p
          ret void)");
    EXPECT_EQ(divergence.regionOf(block("a")), nullptr);
    EXPECT_TRUE(divergence.isUniform(value("x")));
}

TEST_F(ControlFlow, TheSideWithNoBarrierGoesFirst) {
    const Divergence divergence = structured(R"(
          br i1 %odd, label %waits, label %leaves
        waits: call void @__ingot_barrier()
          ret void
        leaves: store i32 1, ptr %p
          ret void)");
    const Region* first = divergence.regionOf(block("leaves"));
    const Region* second = divergence.regionOf(block("waits"));
    ASSERT_TRUE(first && second);
    EXPECT_EQ(first->after, second->branch->getParent());
}

TEST_F(ControlFlow, AShortCircuitBecomesOneRegion) {
    const Divergence divergence = structured(R"(
          br i1 %u, label %body, label %second
        second: br i1 %odd, label %body, label %end
        body: store i32 1, ptr %p
          br label %end
        end: ret void)");
    EXPECT_THAT(divergence.unstructured(), IsEmpty());
    ASSERT_NE(divergence.regionOf(block("body")), nullptr);
    EXPECT_EQ(divergence.regionOf(block("body"))->parent, nullptr);
    EXPECT_EQ(divergence.regionOf(block("second")), nullptr);
}

TEST_F(ControlFlow, ACounterIsUniformInsideADivergentLoopButNotAfterIt) {
    const Divergence divergence = structured(R"(
          br label %head
        head: %i = phi i32 [0, %entry], [%next, %body]
          %found = icmp eq i32 %i, %lane
          br i1 %found, label %end, label %body
        body: %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %head, label %end
        end: %last = add i32 %i, 7
          store i32 %last, ptr %p
          ret void)");
    EXPECT_THAT(divergence.unstructured(), IsEmpty());
    EXPECT_TRUE(divergence.isUniform(value("next")));
    EXPECT_FALSE(divergence.isUniform(value("last")));
}

TEST_F(ControlFlow, TheSimdgroupIndexDivergesOnlyAcrossTheThreadgroup) {
    const std::string body = "%s = call i32 @__ingot_simdgroup()\n store i32 %s, ptr %p\n ret void";
    const Divergence lanes = structured(body);
    EXPECT_TRUE(lanes.isUniform(value("s")));
    EXPECT_FALSE(Divergence(function(), Scope::Threadgroup).isUniform(value("s")));
}

TEST_F(ControlFlow, AVoteBeforeABreakStaysInItsLoopThroughOptimisation) {
    parse(R"(
          br label %while.body
        while.body: %x = load volatile i1, ptr %p
          br i1 %x, label %if.then, label %if.end
        if.then: %vote = call i32 @__ingot_simd_ballot(i1 true)
          store i32 %vote, ptr %p
          br label %while.end
        if.end: br label %while.body
        while.end: %later = call i32 @__ingot_simd_ballot(i1 true)
          store i32 %later, ptr %p
          ret void)");
    pinReconvergence(*module_);
    verify(*module_, "pinReconvergence");
    optimizeThread(*module_);
    const llvm::DominatorTree dominators(function());
    const llvm::LoopInfo loops(dominators);
    EXPECT_EQ(loops.getLoopDepth(llvm::cast<llvm::Instruction>(value("vote"))->getParent()), 1);
    EXPECT_EQ(loops.getLoopDepth(llvm::cast<llvm::Instruction>(value("later"))->getParent()), 0);
}

TEST_F(ControlFlow, OnlyDivergentPathsVoteForAMask) {
    maskWholeSimdgroups(R"(
          br i1 %u, label %outer, label %end
        outer: br i1 %odd, label %inner, label %end
        inner: %vote = call i32 @__ingot_simd_ballot(i1 true)
          br label %end
        end: ret void)");
    EXPECT_THAT(callsOf(function(), Intrinsic::MaskedBallot), SizeIs(2));
    EXPECT_THAT(toText(*module_), HasSubstr("@__ingot_masked_ballot(i32 -1, i1 %odd)"));
}

TEST_F(ControlFlow, ABarrierIsMaskedOnlyIfLanesThatSkipItWaitForTheOthers) {
    const std::string start = R"(
          %early = call i32 @__ingot_simd_ballot(i1 true)
          br i1 %odd, label %waits, label %end
        waits: call void @__ingot_barrier()
          br label %end
        end: )";
    maskWholeSimdgroups(start + "ret void");
    EXPECT_THAT(callsOf(function(), Intrinsic::MaskedBarrier), IsEmpty());
    maskWholeSimdgroups(start + "%late = call i32 @__ingot_simd_ballot(i1 true)\n ret void");
    EXPECT_THAT(callsOf(function(), Intrinsic::MaskedBarrier), SizeIs(1));
}

TEST_F(ControlFlow, ALockYieldsAndARetryLoopDoesNot) {
    auto yieldsWhenExpecting = [&](const std::string& expected) {
        insertYields(parse(R"(
              br label %again
            again: %old = load atomic i32, ptr %p monotonic, align 4
              %pair = cmpxchg ptr %p, i32 )" +
                           expected + R"(, i32 1 monotonic monotonic
              %done = extractvalue {i32, i1} %pair, 1
              br i1 %done, label %end, label %again
            end: ret void)"));
        return callsOf(function(), Intrinsic::Yield).size();
    };
    EXPECT_EQ(yieldsWhenExpecting("0"), 1);
    EXPECT_EQ(yieldsWhenExpecting("%old"), 0);
}

}  // namespace
}  // namespace ingot::ir
