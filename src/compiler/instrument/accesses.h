// Turns memory accesses into events. The observer does the access, so one that is out of bounds harms nothing.
#pragma once

#include "compiler/instrument/sites.h"

namespace ingot::instrument {

enum class Spaces : std::uint8_t { AllButThread, All };

/// Whether `pointer` is into an area that stands for memory while the observer does an access.
bool isScratch(const llvm::Value* pointer);

/// Leaves alone what it has done already, so it may run again once more pointers are understood.
void observeAccesses(llvm::Function& function, Sites& sites, Spaces spaces);

/// Removes and reports the accesses at a constant offset outside a private variable.
void reportConstantOverruns(llvm::Function& function, Sites& sites);

/// The private variables of the source that could not be put in registers.
std::vector<llvm::AllocaInst*> variablesInMemory(llvm::Function& function);

std::vector<llvm::CallInst*> accessEvents(llvm::Function& function, const Sites& sites);

/// Whether `instruction` puts a value where a `Store` event takes it from, for memory that others can see.
bool isStoreToSharedMemory(const llvm::Instruction& instruction);

}  // namespace ingot::instrument
