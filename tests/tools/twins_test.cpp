// Runs the kernels under twins/, faulty and mended, and compares the findings with their comments.
#include "tools/checked.h"

#include <fstream>
#include <numeric>

namespace ingot::test {
namespace {

struct Twin {
    std::string name;
    std::set<std::pair<unsigned, std::string>> marks;  ///< Such as 7 and `error: data-race`.
};

/// A mark belongs to the kernel that holds it or, in another function, to the next kernel.
std::vector<Twin> readTwins(const std::string& path) {
    std::vector<Twin> twins(1);
    std::ifstream file(path);
    unsigned number = 0;
    for (std::string line; std::getline(file, line);) {
        ++number;
        if (line.starts_with("TWIN(")) twins.back().name = line.substr(5, line.find(')') - 5);
        if (const auto mark = line.find("  // "); mark != std::string::npos)
            twins.back().marks.emplace(number, line.substr(mark + 5));
        if (line == "}" && !twins.back().name.empty()) twins.emplace_back();
    }
    twins.pop_back();
    return twins;
}

class Twins : public CheckedTest, public testing::WithParamInterface<std::string> {
protected:
    std::vector<checking::Finding> run(MTL::Library* library, const Twin& twin, bool mended) {
        auto* constants = MTL::FunctionConstantValues::alloc()->init()->autorelease();
        constants->setConstantValue(&mended, MTL::DataTypeBool, NS::UInteger{0});
        NS::Error* error = nullptr;
        MTL::Function* function = library->newFunction(text(twin.name), constants, &error);
        require(function, error);
        MTL::Buffer* in = buffer();
        auto* numbers = static_cast<std::uint32_t*>(in->contents());
        std::iota(numbers, numbers + (bufferBytes / sizeof *numbers), 0);

        MTL::CommandBuffer* commandBuffer = queue_->commandBuffer();
        MTL::ComputeCommandEncoder* encoder = commandBuffer->computeCommandEncoder();
        encoder->setComputePipelineState(pipeline(function));
        encoder->setBuffer(buffer(), 0, 0);
        encoder->setBuffer(in, 0, 1);
        encoder->setThreadgroupMemoryLength(64 * sizeof *numbers, 0);
        encoder->dispatchThreadgroups(MTL::Size(2, 1, 1), MTL::Size(64, 1, 1));
        encoder->endEncoding();
        return finish(commandBuffer);
    }
};

TEST_P(Twins, HaveTheirMarkedFindingsAndNoneOnceMended) {
    const std::string path = TWINS_FOLDER "/" + GetParam() + ".metal";
    MTL::Library* library = compile("#include \"" + path + "\"");
    const std::vector<Twin> twins = readTwins(path);
    ASSERT_FALSE(twins.empty());
    for (const Twin& twin : twins) {
        SCOPED_TRACE(twin.name);
        auto missing = twin.marks;
        for (const checking::Finding& finding : run(library, twin, false)) {
            bool isMarked = false;
            for (const checking::Location& location : finding.locations) {
                isMarked |= twin.marks.contains({location.line, summarize(finding)});
                missing.erase({location.line, summarize(finding)});
            }
            EXPECT_TRUE(isMarked) << finding.report;
        }
        EXPECT_THAT(missing, testing::IsEmpty());
        if (twin.marks.empty()) continue;
        for (const checking::Finding& finding : run(library, twin, true)) ADD_FAILURE() << "mended: " << finding.report;
    }
}

INSTANTIATE_TEST_SUITE_P(Check, Twins, testing::Values("races", "bounds", "values", "barriers"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace ingot::test
