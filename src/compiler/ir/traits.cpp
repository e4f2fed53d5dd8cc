#include "compiler/ir/traits.h"

#include "compiler/ir/builtin.h"
#include "compiler/ir/intrinsics.h"
#include "compiler/ir/threadgroup_memory.h"
#include "support/error.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ingot::ir {
namespace {

using namespace llvm;

/// Errs towards yes: a pointer that goes anywhere but into a read counts as written through.
bool mayBeWritten(Argument& argument) {
    if (argument.getType()->getPointerAddressSpace() == ConstantSpace) return false;
    SmallSetVector<Value*, 16> pointers;
    pointers.insert(&argument);
    for (std::size_t next = 0; next < pointers.size(); ++next) {
        for (const Use& use : pointers[next]->uses()) {
            User* user = use.getUser();
            const auto* copy = dyn_cast<MemTransferInst>(user);
            if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(user)) {
                pointers.insert(user);
            } else if (!isa<LoadInst, ICmpInst>(user) && !(copy && &copy->getRawSourceUse() == &use)) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace

abi::KernelTraits findTraits(Function& kernel, std::vector<abi::ArgumentTraits> arguments) {
    const std::uint64_t threadgroupBytes = staticThreadgroupBytes(*kernel.getParent());
    if (threadgroupBytes > abi::maxThreadgroupBytes) {
        fail(ErrorKind::Compile, "the kernel declares {} bytes of threadgroup memory, and the limit is {}",
             threadgroupBytes, abi::maxThreadgroupBytes);
    }
    abi::KernelTraits traits{.arguments = std::move(arguments),
                             .staticThreadgroupBytes = static_cast<std::uint32_t>(threadgroupBytes)};
    bool sharesMemory = threadgroupBytes != 0;
    for (auto [argument, facts] : zip_equal(kernel.args(), traits.arguments)) {
        facts.used = !argument.use_empty();
        facts.written = mayBeWritten(argument);
        sharesMemory |= facts.used && argument.getType()->getPointerAddressSpace() == ThreadgroupSpace;
    }
    for (const CallInst* call : instructionsOf<CallInst>(kernel)) {
        const Intrinsic intrinsic = intrinsicOf(*call);
        traits.synchronizes |= isCollective(intrinsic) || intrinsic == Intrinsic::Yield;
        if (intrinsic != Intrinsic::Builtin) continue;
        const auto which = static_cast<Builtin>(constantArgument(*call, 0));
        traits.readsGroupShape |= which != Builtin::ThreadPositionInGrid && which != Builtin::ThreadsPerGrid;
    }
    traits.independentThreads = !traits.synchronizes && !sharesMemory;
    return traits;
}

}  // namespace ingot::ir
