#include "abi/container.h"
#include "runtime/archive.h"
#include "runtime/fixture.h"
#include "support/file.h"
#include "support/host.h"

#include <random>

namespace ingot::test {
namespace {

using runtime::Archive;
using runtime::Library;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Made from samples/scale.metal by the first release that wrote each version, and never made again.
const std::filesystem::path samples = SAMPLES;
const abi::Specialization byThree{.kernel = "scale", .constants = {{0, {3, 0, 0, 0}}}};

std::vector<int> scaled(const PipelineHandle& pipeline) {
    std::vector<int> values{1, 2, 3};
    run(pipeline, threads(3, 32), {values});
    return values;
}

TEST(StoredFormats, AVersion1LibraryStillRuns) {
    const auto library = Library::load(samples / "scale.1.metallib");
    EXPECT_EQ(library->kernel("scale").info->arguments.at(0).name, "values");
    EXPECT_THAT(scaled(runtime::Pipeline::create(openDevice("cpu"), library, byThree)), ElementsAre(3, 6, 9));
}

TEST(StoredFormats, AVersion1ArchiveStillRuns) {
    if (std::ranges::count(genericProcessors(), "x86-64-v3") == 0) {
        GTEST_SKIP() << "the sample holds code for x86-64-v3";
    }
    const runtime::PipelineOptions options{.archives = {Archive::load(samples / "scale.1.archive")},
                                           .failOnArchiveMiss = true};
    const auto library = Library::load(samples / "scale.1.metallib");
    EXPECT_THAT(scaled(runtime::Pipeline::create(openDevice("cpu"), library, byThree, options)), ElementsAre(3, 6, 9));
}

TEST(StoredFormats, ABadFileIsToldApartByWhatIsWrongWithIt) {
    const std::string good = readFile(samples / "scale.1.metallib");
    const auto complaint = [](ErrorKind kind, std::string_view bytes) {
        return errorOf(kind, [&] { Library::parse(bytes, "a.metallib"); });
    };
    for (std::size_t length = 0; length < good.size(); ++length) {
        ASSERT_THAT(complaint(ErrorKind::Usage, good.substr(0, length)), HasSubstr("'a.metallib' is truncated"))
            << length;
    }
    for (std::size_t at = 0; at < good.size(); ++at) {
        std::string changed = good;
        changed[at] ^= 0x10;
        const bool isVersion = at >= 8 && at < 12;
        ASSERT_THAT(complaint(isVersion ? ErrorKind::Unsupported : ErrorKind::Usage, changed),
                    HasSubstr(isVersion ? "from a newer Ingot" : "corrupt"))
            << at;
    }
    EXPECT_THAT(complaint(ErrorKind::Usage, good + "x"), HasSubstr("corrupt"));
    EXPECT_THAT(complaint(ErrorKind::Unsupported, "MTLB\1\x80"), AllOf(HasSubstr("Apple"), HasSubstr("rebuild")));
    EXPECT_THAT(complaint(ErrorKind::Usage, readFile(samples / "scale.1.archive")), HasSubstr("not an Ingot library"));
}

TEST(StoredFormats, NonsenseWithTheRightDigestIsAnErrorAndNoCrash) {
    const std::string good = readFile(samples / "scale.1.metallib");
    std::mt19937 random(3);
    int refused = 0;
    for (int trial = 0; trial < 500; ++trial) {
        std::string payload(abi::unseal(abi::libraryFormat, good, ""));
        payload[random() % payload.size()] = static_cast<char>(random());
        try {
            Library::parse(abi::seal(abi::libraryFormat, payload), "a.metallib");
        } catch (const Error& error) {
            EXPECT_THAT(error.what(), HasSubstr("'a.metallib' is corrupt"));
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace ingot::test
