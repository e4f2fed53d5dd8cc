#include "harness/harness.h"

#include "devices/cpu/cpu_device.h"
#include "devices/cuda/cuda_device.h"
#include "devices/reference/reference_device.h"
#include "support/environment.h"
#include "support/file.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

namespace ingot::test {
namespace {

class PrivateCache : public testing::Environment {
    void SetUp() override {
        if (!environmentText("INGOT_CACHE_DIR")) {
            setenv("INGOT_CACHE_DIR", folder_.emplace().path().c_str(), 1);
        }
    }
    void TearDown() override { folder_.reset(); }

    std::optional<TemporaryFolder> folder_;
};

[[maybe_unused]] const auto* const privateCache = testing::AddGlobalTestEnvironment(new PrivateCache);

std::shared_ptr<runtime::Device> makeDevice(const std::string& id) {
    if (id == "cpu") {
        return devices::makeCpuDevice();
    }
    if (id == "reference") {
        return devices::makeReferenceDevice();
    }
    if (id == "gpu") {
        return devices::makeCudaDevice();
    }
    fail(ErrorKind::Usage, "tests know no device '{}'", id);
}

}  // namespace

std::shared_ptr<runtime::Device> openDevice(const std::string& id) {
    static std::mutex mutex;
    static auto& devices = *new std::map<std::string, std::shared_ptr<runtime::Device>>;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<runtime::Device>& device = devices[id];
    if (!device) {
        device = makeDevice(id);
    }
    return device;
}

LibraryHandle compile(std::string_view source, const abi::CompileOptions& options) {
    return runtime::Library::compile(
        {.name = "test.metal",
         .directory = "/",
         .text = fmt::format("#include <metal_stdlib>\nusing namespace metal;\n#line 1\n{}", source),
         .options = options});
}

runtime::Geometry threads(Shape grid, Shape group) {
    return runtime::Geometry::ofThreads(grid.size, group.size);
}

runtime::Geometry groups(Shape count, Shape group) {
    return runtime::Geometry::ofGroups(count.size, group.size);
}

void finish(runtime::CommandBuffer& commandBuffer) {
    commandBuffer.commit();
    commandBuffer.waitUntilCompleted();
    if (const Error* error = commandBuffer.error()) {
        throw *error;
    }
}

void run(const PipelineHandle& pipeline, const runtime::Geometry& geometry, const std::vector<Argument>& arguments) {
    const auto commandBuffer = runtime::Queue(pipeline->device()).newCommandBuffer();
    runtime::CommandList& commands = commandBuffer->commands();
    commands.setPipeline(pipeline);

    std::vector<abi::ArgumentTraits> parameters = pipeline->traits().arguments;
    std::erase_if(parameters, [](const abi::ArgumentTraits& parameter) { return !parameter.exists; });
    if (parameters.size() != arguments.size()) {
        fail(ErrorKind::Usage, "{} takes {} arguments, not {}", pipeline->describe(), parameters.size(),
             arguments.size());
    }
    std::vector<std::shared_ptr<runtime::Buffer>> buffers(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        if (argument.threadgroupLength != 0) {
            commands.setThreadgroupLength(parameters[i].index, argument.threadgroupLength);
        } else {
            buffers[i] =
                argument.buffer ? argument.buffer : runtime::Buffer::copyOf(pipeline->device(), argument.input);
            commands.setBuffer(parameters[i].index, buffers[i]);
        }
    }
    commands.dispatch(geometry);
    finish(*commandBuffer);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (const std::span<std::byte> output = arguments[i].output; !output.empty()) {
            std::copy_n(buffers[i]->contents(), output.size(), output.data());
        }
    }
}

TemporaryFolder::TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "ingot-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
        fail(ErrorKind::Usage, "cannot make '{}': {}", pattern, systemError());
    }
    path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

void DeviceTest::SetUp() {
    try {
        device_ = openDevice(GetParam());
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) {
            throw;
        }
        GTEST_SKIP() << error.what();
    }
}

PipelineHandle DeviceTest::pipeline(const LibraryHandle& library, abi::Specialization specialization) const {
    return runtime::Pipeline::create(device_, library, std::move(specialization));
}

PipelineHandle DeviceTest::pipeline(const LibraryHandle& library, const std::string& name) const {
    return pipeline(library, abi::Specialization{.kernel = name});
}

PipelineHandle DeviceTest::kernel(std::string_view source, const abi::CompileOptions& options) const {
    const LibraryHandle library = compile(source, options);
    if (library->kernels().size() != 1) {
        fail(ErrorKind::Usage, "the source has {} kernels, not one", library->kernels().size());
    }
    return pipeline(library, library->kernels().front().info->name);
}

std::string deviceName(const testing::TestParamInfo<std::string>& info) {
    return info.param;
}

}  // namespace ingot::test
