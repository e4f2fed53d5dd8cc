// ingot check: races and memory faults, in one kernel or in every dispatch of a program.
#include "cli/command.h"
#include "cli/destination.h"
#include "cli/launch.h"
#include "cli/program.h"
#include "library/devices.h"
#include "support/environment.h"
#include "support/file.h"
#include "tools/check/journal.h"
#include "tools/check/report.h"
#include "tools/check/suppression.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace ingot::cli {
namespace {

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
}

class CheckCommand : public Command {
public:
    explicit CheckCommand(std::vector<std::string> program) : program_(std::move(program)) {}

    void declare(Syntax& syntax) override {
        launch_.declare(syntax, /*takesDevice=*/false);
        syntax.flag("--nan", options_.findsNonFinite, "Also report the line that first makes a NaN or an infinity");
        syntax.repeated("--suppress", "KIND[:FILE[:LINE]]", suppress_, "Leave out a known finding");
        syntax.option("--sarif", "FILE", sarif_, "Also write the findings as SARIF");
    }

    Report execute(bool wantsJson) override {
        const std::vector<check::Suppression> suppressions(suppress_.begin(), suppress_.end());
        if (!launch_.timeout.empty()) options_.timeLimit = parseSeconds(launch_.timeout, "--timeout");
        if (!sarif_.empty()) checkDestination(sarif_);

        std::string programFailure;
        check::Results results = program_.empty() ? checkKernel() : checkProgram(wantsJson, programFailure);
        if (results.dispatches == 0) {
            fail(ErrorKind::Usage, "no dispatch was checked: {}", whyNothingRan(programFailure));
        }
        const std::size_t suppressed = std::erase_if(results.findings, [&](const check::Finding& finding) {
            return check::isIgnoredInSource(finding) ||
                   std::ranges::any_of(suppressions, [&](const auto& each) { return each.covers(finding); });
        });
        if (!sarif_.empty())
            writeFileAtomically(sarif_,
                                check::toSarif(results.findings).dump(2, ' ', false, Json::error_handler_t::replace));
        return summarize(results, suppressed, programFailure);
    }

private:
    check::Results checkKernel() {
        check::Results results;
        launch_.ownDevice = library::makeCheckedDevice(
            options_, [&](std::vector<check::Finding> findings) { results = {1, std::move(findings)}; });
        Launch(launch_).run(1);
        return results;
    }

    check::Results checkProgram(bool wantsJson, std::string& failure) const {
        if (!launch_.words.empty())
            fail(ErrorKind::Usage, "'{}' stands before --; check either a kernel or a program", launch_.words[0]);
        const FileDescriptor file(memfd_create("ingot-journal", MFD_CLOEXEC));
        const std::string journal = fmt::format("/proc/{}/fd/{}", getpid(), file.get());
        check::startJournal(file, options_);
        failure = runProgram(program_, check::journalVariable, journal, /*outputToErrors=*/wantsJson);
        return check::readResults(journal);
    }

    [[nodiscard]] std::string whyNothingRan(const std::string& programFailure) const {
        if (program_.empty()) return "the grid is empty";
        return fmt::format("'{}' {}", program_[0],
                           programFailure.empty() ? "ran no kernel through libingot" : programFailure);
    }

    [[nodiscard]] Report summarize(const check::Results& results, std::size_t suppressed,
                                   const std::string& programFailure) const {
        const std::size_t errors =
            std::ranges::count(results.findings, check::Severity::Error, &check::Finding::severity);
        Report report{
            .json = {{"findings", Json::array()}, {"dispatches", results.dispatches}, {"suppressed", suppressed}},
            .failed = errors != 0 || !programFailure.empty()};
        const bool colour = isatty(STDOUT_FILENO) != 0 && !environmentText("NO_COLOR");
        for (const check::Finding& finding : results.findings) {
            report.json["findings"].push_back(check::toJson(finding));
            report.text += check::toText(finding, colour) + '\n';
        }
        report.text += fmt::format("{} and {} in {}{}\n", counted(errors, "error", "errors"),
                                   counted(results.findings.size() - errors, "warning", "warnings"),
                                   counted(results.dispatches, "dispatch", "dispatches"),
                                   suppressed == 0 ? "" : fmt::format("; {} suppressed", suppressed));
        if (!programFailure.empty()) {
            report.json["program_failure"] = programFailure;
            report.text += fmt::format("'{}' {}\n", program_[0], programFailure);
        }
        return report;
    }

    std::vector<std::string> program_;
    LaunchOptions launch_;
    check::Options options_;
    std::vector<std::string> suppress_;
    std::string sarif_;
};

}  // namespace

std::unique_ptr<Command> makeCheckCommand(std::vector<std::string> program) {
    return std::make_unique<CheckCommand>(std::move(program));
}

}  // namespace ingot::cli
