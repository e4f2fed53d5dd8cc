// Whole programs, timed from outside.
#pragma once

#include <string>
#include <vector>

namespace ingot::bench {

struct ProgramRun {
    double seconds = 0;
    std::string output;
};

/// Runs a program from the build's `bin` folder, with this process's environment. Throws if it fails.
ProgramRun runProgram(std::vector<std::string> command);

/// Points `INGOT_CACHE_DIR` at an empty folder for as long as it lives.
class EmptyCache {
public:
    EmptyCache();
    ~EmptyCache();
    EmptyCache(const EmptyCache&) = delete;
    EmptyCache& operator=(const EmptyCache&) = delete;

private:
    std::string folder_;
    std::string previous_;
};

}  // namespace ingot::bench
