// The long mode: tries a range of seeds, and saves a shrunk copy of each kernel that fails.
#include "harness/harness.h"
#include "random_kernels/comparison/comparison.h"
#include "support/file.h"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <regex>

namespace ingot::random_kernels {
namespace {

struct Options {
    std::uint64_t first = 0;
    std::uint64_t count = 2000;
    std::vector<std::string> devices{"cpu", "reference"};
    std::filesystem::path folder = "failures";
    bool shrinks = true;
    bool stopsAtFailure = false;
    bool prints = false;
};

void save(const Program& program, const Failure& failure, const std::filesystem::path& path) {
    std::filesystem::create_directories(path.parent_path());
    writeFileAtomically(path,
                        print(program) + std::regex_replace("\n" + failure.details, std::regex("\n"), "\n// ") + "\n");
}

/// Returns whether the device is right.
bool check(const Options& options, const std::string& deviceId, const Program& program) {
    const auto device = test::openDevice(deviceId);
    std::optional<Failure> failure = compareOn(device, program);
    if (!failure) return true;

    const std::filesystem::path path = options.folder / fmt::format("{}_{}.metal", program.kernel.name, deviceId);
    fmt::print("{}: {}\n", path.string(), failure->details);
    std::fflush(stdout);
    save(program, *failure, path);
    if (options.shrinks) {
        shrink(program, [&](const Program& smaller) {
            const std::optional<Failure> again = compareOn(device, smaller);
            const bool stillFails = again && again->kind == failure->kind;
            if (stillFails) save(smaller, *again, path);
            return stillFails;
        });
    }
    return false;
}

int run(const Options& options) {
    const test::TemporaryFolder cache;
    setenv("INGOT_CACHE_DIR", cache.path().c_str(), 1);
    std::uint64_t passed = 0;
    std::uint64_t failed = 0;
    for (std::uint64_t seed = options.first; seed < options.first + options.count; ++seed) {
        const Program program = generate(seed);
        if (options.prints) {
            fmt::print("{}\n", print(program));
            continue;
        }
        bool right = true;
        for (const std::string& device : options.devices) right &= check(options, device, program);
        ++(right ? passed : failed);
        if (!right && options.stopsAtFailure) break;
        if ((passed + failed) % 100 == 0) fmt::print(stderr, "{} of {} seeds tried\n", passed + failed, options.count);
    }
    if (!options.prints) fmt::print("{} passed, {} failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace ingot::random_kernels

int main(int argc, char** argv) {
    ingot::random_kernels::Options options;
    CLI::App app("Runs random kernels, and compares their results with an independent evaluator's.");
    app.option_defaults()->always_capture_default();
    app.add_option("--first", options.first, "The first seed");
    app.add_option("--count", options.count, "How many seeds to try");
    app.add_option("--device", options.devices, "cpu, reference or gpu; one or several");
    app.add_option("--save", options.folder, "The folder for kernels that fail");
    app.add_flag("!--no-shrink", options.shrinks, "Save failing kernels as they are");
    app.add_flag("--stop", options.stopsAtFailure, "Stop at the first failure");
    app.add_flag("--print", options.prints, "Print the kernels, and run nothing");
    CLI11_PARSE(app, argc, argv);
    try {
        return ingot::random_kernels::run(options);
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
