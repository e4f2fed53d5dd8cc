#include "random_kernels/comparison/comparison.h"

#include "harness/harness.h"

#include <fmt/core.h>

namespace ingot::random_kernels {
namespace {

constexpr double timeLimitSeconds = 20;
constexpr std::size_t differencesShown = 8;

std::vector<std::uint32_t> runOn(const std::shared_ptr<runtime::Device>& device, const Program& program) {
    const auto library =
        runtime::Library::compile({.name = program.kernel.name + ".metal", .directory = "/", .text = print(program)});
    const Dispatch& dispatch = program.dispatch;
    const std::uint32_t groupSize = volume(dispatch.groupSize);
    const std::vector<std::uint32_t> contents[] = {
        inputWords(),
        program.uniforms,
        initialOutput(program),
        std::vector<std::uint32_t>(volume(dispatch.threads)),
        std::vector<std::uint32_t>(volume(dispatch.groups()) * groupSize),
    };

    const auto commandBuffer = runtime::Queue(device).newCommandBuffer();
    // A time limit changes the GPU's code, so half of the kernels run there without one.
    if (device->info().target.kind != abi::Target::Kind::Cuda || program.uniforms.back() % 2 == 0) {
        commandBuffer->setTimeLimit(timeLimitSeconds);
    }
    runtime::CommandList& commands = commandBuffer->commands();
    commands.setPipeline(runtime::Pipeline::create(device, library, {.kernel = program.kernel.name}));
    std::vector<std::shared_ptr<runtime::Buffer>> buffers;
    for (const std::vector<std::uint32_t>& words : contents) {
        const auto& buffer = buffers.emplace_back(runtime::Buffer::create(device, words.size() * 4));
        std::ranges::copy(words, test::view<std::uint32_t>(buffer).begin());
        commands.setBuffer(buffers.size() - 1, buffer);
    }
    commands.setThreadgroupLength(0, runtime::roundUp(groupSize * 4, 16));
    commands.dispatch({dispatch.threads, dispatch.groupSize});
    test::finish(*commandBuffer);

    const auto output = test::view<std::uint32_t>(buffers[2]);
    return {output.begin(), output.end()};
}

}  // namespace

std::optional<Failure> compareOn(const std::shared_ptr<runtime::Device>& device, const Program& program) {
    const std::vector<std::uint32_t> expected = evaluate(program);
    std::vector<std::uint32_t> actual;
    try {
        actual = runOn(device, program);
    } catch (const Error& error) {
        return Failure{fmt::format("error of kind {}", static_cast<int>(error.kind())), error.what()};
    }

    std::string details;
    std::size_t wrong = 0;
    for (std::size_t at = 0; at < expected.size(); ++at) {
        if (actual[at] == expected[at] || ++wrong > differencesShown) continue;
        details += fmt::format("\noutput[{}] is {}, not {}", at, actual[at], expected[at]);
    }
    if (wrong == 0) return std::nullopt;
    return Failure{"wrong result", fmt::format("{} of {} words are wrong{}", wrong, expected.size(), details)};
}

}  // namespace ingot::random_kernels
