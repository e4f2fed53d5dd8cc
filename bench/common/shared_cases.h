// Measurements that are made the same way on the CPU and on the GPU.
#pragma once

#include "common/metal.h"
#include "common/suite.h"

namespace ingot::bench {

/// The whole times table, with one thread per threadgroup.
Trial timesTableTrial(const Metal& metal, const Buffer& table);
bool isTimesTable(std::span<const float> table);

/// Runs a times-table program and checks its sum. Leaves its peak memory in `peakBytes`.
Trial tableProgramTrial(std::vector<std::string> command, double* peakBytes = nullptr);

/// Changes the input, times `sum`, and checks the output. The input has 1024 elements.
Trial sumTrial(std::span<float> values, const float* result, std::function<void()> sum);
/// Encodes, commits and waits.
Trial metalSumTrial(const Metal& metal, const std::string& kernel, unsigned threads);

constexpr std::size_t heapBufferBytes = 1 << 20;
/// `peer` allocates and frees `heapBufferBytes`.
void reportHeap(const std::string& deviceLabel, const std::string& peerName, const std::function<void()>& peer);

void reportMillionCommandBuffers(const std::string& deviceLabel);

}  // namespace ingot::bench
