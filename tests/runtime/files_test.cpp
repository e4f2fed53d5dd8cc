#include "runtime/fixture.h"
#include "support/file.h"

#include <sys/resource.h>

#include <csignal>

namespace ingot::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

TEST(Files, ErrorsNameThePathAndTheReason) {
    const TemporaryFolder folder;
    EXPECT_THAT(errorOf(ErrorKind::NotFound, [&] { readFile(folder.path() / "é {}"); }),
                AllOf(HasSubstr("é {}"), HasSubstr("No such file")));
    EXPECT_THAT(errorOf(ErrorKind::Usage, [&] { readFile(folder.path()); }), HasSubstr("Is a directory"));
}

TEST(Files, AreWrittenThroughLinks) {
    const TemporaryFolder folder;
    writeFileAtomically(folder.path() / "real", "old");
    fs::create_symlink("real", folder.path() / "link");
    writeFileAtomically(folder.path() / "link", {"n", "ew"});
    EXPECT_EQ(readFile(folder.path() / "real"), "new");
}

TEST(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
    const TemporaryFolder folder;
    writeFileAtomically(folder.path() / "result", "old");
    const int status = inChild([&] {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit tiny{.rlim_cur = 1000, .rlim_max = 1000};
        setrlimit(RLIMIT_FSIZE, &tiny);
        const auto write = [&] { writeFileAtomically(folder.path() / "result", std::string(2000, 'x')); };
        return errorOf(ErrorKind::Usage, write).empty() ? 1 : 0;
    });
    EXPECT_EQ(status, 0);
    EXPECT_EQ(readFile(folder.path() / "result"), "old");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace ingot::test
