// All the checks, as one observer.
#pragma once

#include "runtime/observer.h"
#include "tools/check/finding.h"

namespace ingot::check {

struct Options {
    double timeLimit = 60;  ///< For each dispatch, in seconds.
    bool findsNonFinite = false;
};

/// Called after each dispatch with what was found in it, which may be nothing.
using Sink = std::function<void(std::vector<Finding>)>;

std::shared_ptr<runtime::Observer> makeChecker(const Options& options, Sink sink);

}  // namespace ingot::check
