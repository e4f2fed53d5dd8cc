// Chooses the control flow of one random function.
#pragma once

#include "random_kernels/generator/expressions.h"

namespace ingot::random_kernels {

struct Field {
    std::string name;
    Type type;
    unsigned length = 0;
};

/// What a caller must know of a helper. It takes a uniform `uint`, a value, and a reference.
struct Signature {
    bool hasBarriers = false;  ///< Then only uniform control flow may call it.
    std::array<Variable, 3> parameters;
    Variable result;
    std::size_t firstSlot = 0;
    std::size_t endSlot = 0;
};

/// What the functions of one program share.
struct Workshop {
    Random& random;
    Program& program;
    Features features;
    std::vector<Field> record;
    std::vector<Signature> signatures;  ///< Parallel to `program.helpers`.
    std::vector<Place> owned;           ///< Elements of `output` that belong to one thread.
    Pointer counters;                   ///< Elements of `output` for atomics: `countersPerOperation` for each.
    Pointer singles;  ///< An element of `output` for each thread, which it reaches by a constant subscript.
    Variable hash;    ///< Collects what the thread has seen, and ends in `output[id]`.
};

constexpr unsigned countersPerOperation = 8;
constexpr Access atomicOperations[] = {Access::Add, Access::Min, Access::Max, Access::And, Access::Or, Access::Xor};

/// Each may call the helpers that were added before it.
void addHelper(Workshop& workshop, unsigned statements);
void addKernel(Workshop& workshop, unsigned statements);

}  // namespace ingot::random_kernels
