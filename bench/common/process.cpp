#include "common/process.h"

#include "common/suite.h"
#include "support/error.h"
#include "support/file.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace ingot::bench {
namespace {

constexpr const char* cacheVariable = "INGOT_CACHE_DIR";

}  // namespace

ProgramRun runProgram(std::vector<std::string> command) {
    command[0] = installRoot() / "bin" / command[0];
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t at = 0; at < command.size(); ++at) arguments[at] = command[at].data();

    const FileDescriptor output(memfd_create("output", MFD_CLOEXEC));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    int status = -1;
    const double seconds = secondsFor([&] {
        pid_t child = 0;
        if (posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
            waitpid(child, &status, 0);
    });
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0) fail(ErrorKind::Fault, "{} did not run to its end", command[0]);
    return {seconds, readFile(fmt::format("/proc/self/fd/{}", output.get()))};
}

EmptyCache::EmptyCache() : folder_(std::filesystem::temp_directory_path() / "ingot-bench-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) fail(ErrorKind::NotFound, "cannot make {}: {}", folder_, systemError());
    if (const char* previous = std::getenv(cacheVariable)) previous_ = previous;
    setenv(cacheVariable, folder_.c_str(), 1);
}

EmptyCache::~EmptyCache() {
    previous_.empty() ? unsetenv(cacheVariable) : setenv(cacheVariable, previous_.c_str(), 1);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

}  // namespace ingot::bench
