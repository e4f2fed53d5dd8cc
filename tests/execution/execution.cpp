#include "execution/execution.h"

#include <fmt/format.h>

#include <algorithm>

namespace ingot::test {

Words tabulate(std::uint32_t count, const std::function<std::uint32_t(std::uint32_t)>& element) {
    Words words(count);
    for (std::uint32_t i = 0; i < count; ++i) words[i] = element(i);
    return words;
}

std::uint32_t sumOfLanes(std::uint32_t thread, std::uint32_t count,
                         const std::function<bool(std::uint32_t)>& takesPart) {
    const std::uint32_t first = thread / 32 * 32;
    std::uint32_t sum = 0;
    for (std::uint32_t i = first; i < std::min(first + 32, count); ++i) sum += takesPart(i) ? i : 0;
    return sum;
}

PipelineHandle Execution::kernel(const Source& source) const {
    const LibraryHandle library = source.library();
    return pipeline(library, library->kernels().front().info->name);
}

void Execution::expectOutput(const PipelineHandle& pipeline, const runtime::Geometry& geometry, Words expected,
                             std::vector<Argument> inputs) const {
    constexpr std::size_t margin = 1024;
    expected.resize(expected.size() + margin, untouched);
    Words output(expected.size(), untouched);
    inputs.insert(inputs.begin(), output);
    run(pipeline, geometry, inputs);

    const auto [actual, wanted] = std::ranges::mismatch(output, expected);
    if (actual == output.end()) return;
    ADD_FAILURE() << fmt::format("{} on a grid of {} in threadgroups of {}: word {} is {}, not {}",
                                 pipeline->describe(), fmt::join(geometry.threads, " x "),
                                 fmt::join(geometry.groupSize, " x "), actual - output.begin(), *actual, *wanted);
}

void Execution::expectOutput(const Source& source, const runtime::Geometry& geometry, Words expected,
                             std::vector<Argument> inputs) const {
    expectOutput(kernel(source), geometry, std::move(expected), std::move(inputs));
}

INGOT_ON_EVERY_DEVICE(Execution);

}  // namespace ingot::test
