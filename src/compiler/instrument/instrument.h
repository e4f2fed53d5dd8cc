// Makes a kernel report what it does, as the events of abi/events.h.
#pragma once

#include "abi/kernel.h"
#include "abi/library.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace ingot::instrument {

/// Takes the place of `ir::prepare`, which would optimise faults away before they could be seen. The result is for the
/// CPU back end, whose lanes run in step as a GPU's do.
llvm::Function& prepare(llvm::Module& module, const abi::Unit& unit, const abi::KernelInfo& info,
                        abi::Instrumentation instrumentation);

}  // namespace ingot::instrument
