#include "tools/check/journal.h"

#include "support/error.h"
#include "tools/check/report.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace ingot::check {

using Json = nlohmann::ordered_json;

namespace {

void writeLine(const FileDescriptor& file, const Json& line) {
    if (!file.writeAll(line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n')) {
        fail(ErrorKind::Usage, "cannot record the checker's findings: {}", systemError());
    }
}

}  // namespace

void startJournal(const FileDescriptor& file, const Options& options) {
    writeLine(file, {{"time_limit", options.timeLimit}, {"non_finite", options.findsNonFinite}});
}

Options readOptions(const std::filesystem::path& path) {
    std::string line;
    std::ifstream file(path);
    std::getline(file, line);
    const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!json.is_object())
        fail(ErrorKind::Usage, "{} is for `ingot check` to set, and '{}' is not its file", journalVariable,
             path.string());
    return {.timeLimit = json.at("time_limit"), .findsNonFinite = json.at("non_finite")};
}

Sink appendTo(const std::filesystem::path& path) {
    const auto file = std::make_shared<FileDescriptor>(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    return [file](const std::vector<Finding>& findings) {
        Json line = Json::array();
        for (const Finding& finding : findings) line.push_back(toJson(finding));
        writeLine(*file, line);
    };
}

Results readResults(const std::filesystem::path& path) {
    Results results;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        // The options are no array, and neither is a line that a crash cut short.
        const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
        if (!json.is_array()) continue;
        ++results.dispatches;
        for (const Json& finding : json) results.findings.push_back(fromJson(finding));
        if (!json.empty()) results.findings = merge(std::move(results.findings));
    }
    return results;
}

}  // namespace ingot::check
