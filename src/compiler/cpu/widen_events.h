// Lowers the events of instrumented code to calls of the `abi::EventSink`, one for the whole SIMD-group.
#pragma once

#include "compiler/cpu/lanes.h"

namespace ingot::cpu {

llvm::Value* widenEvent(Lanes& lanes, llvm::CallInst& event);

/// Functions that were not inlined run one lane at a time, so their events are for whichever thread called them.
void lowerEventsInCallees(llvm::Function& kernel);

}  // namespace ingot::cpu
