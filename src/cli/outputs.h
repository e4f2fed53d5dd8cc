// --save and --print: a kernel's arguments after it has run.
#pragma once

#include "cli/arguments.h"
#include "cli/command.h"

namespace ingot::cli {

class Outputs {
public:
    void declare(Syntax& syntax);
    [[nodiscard]] bool empty() const { return saves_.empty() && prints_.empty(); }

    /// Refuses, before the kernel runs, what could not be delivered.
    void check(const Arguments& arguments) const;
    void deliver(const Arguments& arguments, Report& report, bool wantsJson) const;

private:
    std::vector<std::string> saves_;
    std::vector<std::string> prints_;
};

}  // namespace ingot::cli
