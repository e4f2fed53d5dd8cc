// How a checked program's findings reach `ingot check`: one line of JSON for each dispatch, appended to a file that an
// environment variable names. So they survive a crash, and the program's children are checked too.
#pragma once

#include "support/file.h"
#include "tools/check/checker.h"

#include <filesystem>

namespace ingot::check {

constexpr const char* journalVariable = "INGOT_CHECK_JOURNAL";

struct Results {
    std::uint64_t dispatches = 0;
    std::vector<Finding> findings;
};

/// The first line holds the options.
void startJournal(const FileDescriptor& file, const Options& options);
Options readOptions(const std::filesystem::path& path);
Sink appendTo(const std::filesystem::path& path);
Results readResults(const std::filesystem::path& path);

}  // namespace ingot::check
