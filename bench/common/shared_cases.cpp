#include "common/shared_cases.h"

#include "common/process.h"
#include "programs/times_table.h"

#include <algorithm>
#include <sstream>

namespace ingot::bench {

Trial timesTableTrial(const Metal& metal, const Buffer& table) {
    return [&metal, table, pipeline = metal.pipeline("kernels.metal", "times_table")] {
        return metal.run([&](MTL::ComputeCommandEncoder* encoder) {
            bind(encoder, pipeline, {table.get()});
            encoder->setBytes(&tableColumns, sizeof tableColumns, 4);
            encoder->dispatchThreadgroups({tableCells, 1, 1}, {1, 1, 1});
        });
    };
}

bool isTimesTable(std::span<const float> table) {
    bool right = table.size() == tableCells;
    for (std::uint32_t row = 0; right && row < tableRows; ++row) {
        for (std::uint32_t column = 0; column < tableColumns; ++column) {
            right &= table[row * tableColumns + column] == static_cast<float>(row * column);
        }
    }
    return right;
}

Trial tableProgramTrial(std::vector<std::string> command, double* peakBytes) {
    std::uint64_t expected = 0;
    for (std::uint32_t row = 0; row < tableRows; ++row) {
        for (std::uint32_t column = 0; column < tableColumns; ++column)
            expected += static_cast<std::int32_t>(static_cast<float>(row * column));
    }
    return [=, command = std::move(command)] {
        const ProgramRun run = runProgram(command);
        std::istringstream output(run.output);
        std::uint64_t checksum = 0;
        output >> checksum;
        check(checksum == expected, command[0]);
        if (peakBytes != nullptr) output >> *peakBytes;
        return run.seconds;
    };
}

Trial sumTrial(std::span<float> values, const float* result, std::function<void()> sum) {
    std::ranges::fill(values, 1);
    return [=, sum = std::move(sum), turn = 0]() mutable {
        values[0] = static_cast<float>(++turn % 1000);
        const double seconds = secondsFor(sum);
        check(*result == values[0] + 1023, "a sum");
        return seconds;
    };
}

Trial metalSumTrial(const Metal& metal, const std::string& kernel, unsigned threads) {
    const Buffer values = metal.buffer(1024 * sizeof(float));
    const Buffer result = metal.buffer(sizeof(float));
    const Encode encode = [=, pipeline = metal.pipeline("runtime.metal", kernel)](MTL::ComputeCommandEncoder* encoder) {
        bind(encoder, pipeline, {result.get(), values.get()});
        encoder->dispatchThreadgroups({1, 1, 1}, {threads, 1, 1});
    };
    return sumTrial(view<float>(values), view<float>(result).data(), [&metal, encode] { metal.run(encode); });
}

void reportHeap(const std::string& deviceLabel, const std::string& peerName, const std::function<void()>& peer) {
    const Metal metal;
    const auto descriptor = NS::TransferPtr(MTL::HeapDescriptor::alloc()->init());
    descriptor->setSize(64 * heapBufferBytes);
    const auto heap = NS::TransferPtr(metal.device()->newHeap(descriptor.get()));
    const auto perCall = [](const std::function<void()>& work) {
        constexpr int batch = 100;
        return secondsFor([&] {
                   for (int i = 0; i < batch; ++i) work();
               }) /
               batch;
    };
    const auto fromHeap = [&] {
        check(NS::TransferPtr(heap->newBuffer(heapBufferBytes, MTL::ResourceStorageModePrivate))->length() ==
                  heapBufferBytes,
              "the heap");
    };
    const std::vector<Timing> times = compare({[&] { return perCall(fromHeap); }, [&] { return perCall(peer); }});
    report(deviceLabel + ": a 1 MiB buffer from a heap, made and released", duration(times[0].median),
           peerName + ", " + duration(times[1].median), "", {"1 us", times[0].median <= 1e-6});
}

void reportMillionCommandBuffers(const std::string& deviceLabel) {
    constexpr std::uint32_t total = 1'000'000;
    constexpr std::uint32_t settled = 10'000;
    const Metal metal;
    const Pipeline pipeline = metal.pipeline("runtime.metal", "increment");
    const Buffer count = metal.buffer(sizeof(std::uint32_t));
    double before = 0;
    for (std::uint32_t done = 1; done <= total; ++done) {
        const auto commandBuffer = metal.commit([&](MTL::ComputeCommandEncoder* encoder) {
            bind(encoder, pipeline, {count.get()});
            encoder->dispatchThreads({1, 1, 1}, {1, 1, 1});
        });
        if (done % 100 == 0) finish(commandBuffer.get());
        if (done == settled) before = residentBytes("VmRSS:");
    }
    check(view<std::uint32_t>(count)[0] == total, "the count");
    const double growth = residentBytes("VmRSS:") - before;
    report(deviceLabel + ": growth of resident memory from the 10,000th command buffer to the millionth",
           megabytes(growth), "", "", {"under 1 MB", growth < 1e6});
}

}  // namespace ingot::bench
