// Runs MSL from a test, on every device that is present.
//
//     class Scale : public DeviceTest {};
//     TEST_P(Scale, Doubles) {
//         std::vector<float> values{1, 2, 3};
//         run(kernel("kernel void k(device float* v, constant float& by, uint i [[thread_position_in_grid]]) {"
//                    "    v[i] *= by; }"),
//             threads(3, 32), {values, bytesOf(2.0F)});
//         EXPECT_THAT(values, testing::ElementsAre(2, 4, 6));
//     }
//     INGOT_ON_EVERY_DEVICE(Scale);
//
// Each test process has a cache folder of its own, unless `INGOT_CACHE_DIR` names one.
#pragma once

#include "runtime/buffer.h"
#include "runtime/pipeline.h"
#include "runtime/queue.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ingot::test {

using LibraryHandle = std::shared_ptr<const runtime::Library>;
using PipelineHandle = std::shared_ptr<const runtime::Pipeline>;

/// `cpu`, `reference` or `gpu`, made once. Throws an error that says why it is absent.
std::shared_ptr<runtime::Device> openDevice(const std::string& id);

/// Puts `#include <metal_stdlib>` and `using namespace metal;` first, and keeps the line numbers.
LibraryHandle compile(std::string_view source, const abi::CompileOptions& options = {});

/// A count of threads, groups or threads in a group: `64` or `{8, 8}`.
struct Shape {
    Shape(std::uint64_t x, std::uint64_t y = 1, std::uint64_t z = 1) : size{x, y, z} {}  // NOLINT(*-explicit-*)
    runtime::Size size;
};

runtime::Geometry threads(Shape grid, Shape group);
runtime::Geometry groups(Shape count, Shape group);

struct ThreadgroupMemory {
    std::uint64_t length;
};

/// What one parameter is bound to. A vector is copied in, and back out unless it is const.
struct Argument {
    // NOLINTBEGIN(*-explicit-*)
    template <class T>
    Argument(std::vector<T>& values)
        : input(std::as_bytes(std::span(values))), output(std::as_writable_bytes(std::span(values))) {}
    template <class T>
    Argument(const std::vector<T>& values) : input(std::as_bytes(std::span(values))) {}
    Argument(std::span<const std::byte> bytes) : input(bytes) {}
    Argument(std::shared_ptr<runtime::Buffer> bound) : buffer(std::move(bound)) {}
    Argument(ThreadgroupMemory memory) : threadgroupLength(memory.length) {}
    // NOLINTEND(*-explicit-*)

    std::span<const std::byte> input;
    std::span<std::byte> output;
    std::shared_ptr<runtime::Buffer> buffer;
    std::uint64_t threadgroupLength = 0;
};

/// Refers to `value`, so a temporary lasts only for the call that it is written in.
template <class T>
std::span<const std::byte> bytesOf(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

template <class T>
std::span<T> view(const std::shared_ptr<runtime::Buffer>& buffer) {
    return {reinterpret_cast<T*>(buffer->contents()), buffer->length() / sizeof(T)};
}

/// Commits, waits, and throws the command buffer's error if it has one.
void finish(runtime::CommandBuffer& commandBuffer);

/// Binds `arguments` to the kernel's parameters in order, leaving out those that do not exist, and runs it.
void run(const PipelineHandle& pipeline, const runtime::Geometry& geometry, const std::vector<Argument>& arguments);

/// An empty folder that is removed with this object.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

/// Its parameter is a device's id. It skips, with the reason, where that device is absent.
class DeviceTest : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override;

    [[nodiscard]] const std::shared_ptr<runtime::Device>& device() const { return device_; }
    [[nodiscard]] PipelineHandle pipeline(const LibraryHandle& library, abi::Specialization specialization) const;
    [[nodiscard]] PipelineHandle pipeline(const LibraryHandle& library, const std::string& name) const;
    /// Compiles source that has one kernel.
    [[nodiscard]] PipelineHandle kernel(std::string_view source, const abi::CompileOptions& options = {}) const;

    std::shared_ptr<runtime::Device> device_;
};

std::string deviceName(const testing::TestParamInfo<std::string>& info);

}  // namespace ingot::test

#define INGOT_ON_EVERY_DEVICE(Suite) \
    INSTANTIATE_TEST_SUITE_P(Devices, Suite, testing::Values("reference", "cpu", "gpu"), ::ingot::test::deviceName)
