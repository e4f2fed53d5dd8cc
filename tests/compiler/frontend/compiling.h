// Calls the front end in the test's own process.
#pragma once

#include "abi/kernel.h"
#include "abi/library.h"

#include <string>
#include <string_view>
#include <vector>

namespace ingot::test {

/// Names it `test.metal`, puts the usual two lines first, and keeps the line numbers.
abi::Source sourceOf(std::string_view text, const abi::CompileOptions& options = {});

abi::Unit unitOf(std::string_view text, const abi::CompileOptions& options = {});

struct KernelText {
    std::string ir;
    std::vector<abi::ArgumentTraits> arguments;
};

/// Fails the test unless the module is valid kernel IR.
KernelText load(const abi::Unit& unit, const abi::Specialization& specialization);

/// The error from compiling `source` and loading each of its kernels, or nothing.
std::string errorOf(const abi::Source& source);

}  // namespace ingot::test
