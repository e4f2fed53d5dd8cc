// ingot run: one kernel on given data.
#include "cli/command.h"
#include "cli/data/output.h"
#include "cli/destination.h"
#include "cli/launch.h"
#include "support/file.h"

#include <algorithm>

namespace ingot::cli {
namespace {

void save(const BoundBuffer& bound, const std::string& path) {
    const std::span<const std::byte> bytes = bound.bytes();
    const std::string_view raw(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (extensionOf(path) != ".npy") {
        writeFileAtomically(path, raw);
        return;
    }
    const NpyFile file = encodeNpy(bytes, *bound.argument, bound.value.form);
    writeFileAtomically(path, {file.header, file.dense ? *file.dense : raw});
}

double median(const std::vector<double>& sorted) {
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

std::string formatSeconds(double seconds) {
    if (seconds < 1e-3) return fmt::format("{:.1f} us", seconds * 1e6);
    return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

class RunCommand : public Command {
public:
    void declare(Syntax& syntax) override {
        launch_.declare(syntax);
        syntax.option("--repeat", "N", repeat_, "Time N runs, each from the same inputs");
        syntax.repeated("--save", "NAME=FILE", saves_, "Write an argument after the run: .npy, or else raw bytes");
        syntax.repeated("--print", "NAME", prints_, "Print an argument after the run");
    }

    Report execute(bool wantsJson) override {
        const std::uint64_t runs = repeat_.empty() ? 1 : parseCount(repeat_, "--repeat");
        if (runs == 0) fail(ErrorKind::Usage, "--repeat must be 1 or more");
        const std::vector<Assignment> saves = parseAssignments(saves_, "--save");
        Launch launch(launch_);
        checkOutputs(launch.arguments(), saves);

        std::vector<double> seconds = launch.run(runs);
        std::ranges::sort(seconds);
        for (const auto& [name, path] : saves) save(launch.arguments().buffer(name), path);

        const std::string& device = launch.pipeline().device()->info().id;
        const std::string& kernel = launch.pipeline().info().name;
        Report report{.json = {{"device", device},
                               {"kernel", kernel},
                               {"grid", launch.geometry().threads},
                               {"threadgroup", launch.geometry().groupSize},
                               {"runs", runs},
                               {"seconds", {{"min", seconds.front()}, {"median", median(seconds)}}}}};
        for (const std::string& name : prints_) {
            const BoundBuffer& bound = launch.arguments().buffer(name);
            const std::string value = formatValue(bound.bytes(), *bound.argument);
            if (wantsJson) {
                report.json["values"][name] = Json::parse(value);
            } else {
                report.text += fmt::format("{} = {}\n", name, value);
            }
        }
        report.text += fmt::format("{} on {}: {}", kernel, device, formatSeconds(seconds.front()));
        report.text +=
            runs == 1 ? "\n" : fmt::format(" at best of {} runs, median {}\n", runs, formatSeconds(median(seconds)));
        return report;
    }

private:
    void checkOutputs(const Arguments& arguments, const std::vector<Assignment>& saves) const {
        for (const std::string& name : prints_) within("--print", [&] { return &arguments.buffer(name); });
        for (const auto& [name, path] : saves) {
            within("--save", [&] { return &arguments.buffer(name); });
            if (extensionOf(path) == ".png") {
                fail(ErrorKind::Unsupported, "--save: '{}' is a buffer, and .png is for textures; use .npy", name);
            }
            if (std::ranges::count(saves, path, &Assignment::value) > 1) {
                fail(ErrorKind::Usage, "--save: '{}' is named twice, so one result would be lost", path);
            }
            checkDestination(path);
        }
    }

    LaunchOptions launch_;
    std::string repeat_;
    std::vector<std::string> saves_;
    std::vector<std::string> prints_;
};

}  // namespace

std::unique_ptr<Command> makeRunCommand() {
    return std::make_unique<RunCommand>();
}

}  // namespace ingot::cli
