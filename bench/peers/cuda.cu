#include "peers/cuda.h"
#include "programs/times_table.h"

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace ingot::bench::cuda {
namespace {

using std::uint32_t;

void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

template <class T>
std::shared_ptr<T> onDevice(std::size_t count) {
    T* memory = nullptr;
    require(cudaMalloc(&memory, count * sizeof(T)));
    return {memory, cudaFree};
}

template <class T>
std::shared_ptr<T> pinned(std::size_t count) {
    T* memory = nullptr;
    require(cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocMapped));
    return {memory, cudaFreeHost};
}

template <class T>
T fetch(const T* element) {
    T value;
    require(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

cudaStream_t stream() {
    static const cudaStream_t created = [] {
        cudaStream_t result = nullptr;
        require(cudaStreamCreate(&result));
        return result;
    }();
    return created;
}

void finish() {
    require(cudaStreamSynchronize(stream()));
    require(cudaGetLastError());
}

std::shared_ptr<CUevent_st> newEvent(unsigned flags) {
    cudaEvent_t event = nullptr;
    require(cudaEventCreateWithFlags(&event, flags));
    return {event, cudaEventDestroy};
}

double deviceSeconds(const std::function<void()>& launch) {
    const auto start = newEvent(cudaEventDefault);
    const auto end = newEvent(cudaEventDefault);
    require(cudaEventRecord(start.get(), stream()));
    launch();
    require(cudaEventRecord(end.get(), stream()));
    finish();
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
    return milliseconds * 1e-3;
}

__global__ void fillWithNoise(uint32_t* words) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] = (i ^ i >> 15) * 2654435761U;
}

__global__ void timesTable(float* table, uint32_t columns) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    table[i] = (i / columns) * (i % columns);
}

__device__ float warpSum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
    return value;
}

__global__ void parallelSum(float* out, const float* values) {
    __shared__ float sums[32];
    const uint32_t t = threadIdx.x;
    float sum = warpSum(values[t]);
    if (t % 32 == 0) sums[t / 32] = sum;
    __syncthreads();
    if (t >= 32) return;
    sum = warpSum(sums[t]);
    if (t == 0) *out = sum;
}

__global__ void increment(uint32_t* counts) {
    counts[threadIdx.x] += 1;
}

__global__ void scramble(uint32_t* state, uint32_t turns) {
    uint32_t x = *state;
    for (uint32_t turn = 0; turn < turns; ++turn) x = (x ^ x >> 15) * 2654435761U + 1;
    *state = x;
}

__global__ void copyWord(uint32_t* words) {
    words[1] = words[0];
}

}  // namespace

std::string deviceName() {
    cudaDeviceProp properties{};
    require(cudaGetDeviceProperties(&properties, 0));
    return properties.name;
}

Trial copyTrial(std::size_t bytes) {
    const std::size_t words = bytes / sizeof(uint32_t);
    const auto from = onDevice<uint32_t>(words);
    const auto to = onDevice<uint32_t>(words);
    fillWithNoise<<<words / 256, 256, 0, stream()>>>(from.get());
    return [=] {
        const double seconds = deviceSeconds(
            [&] { require(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice, stream())); });
        check(fetch(to.get() + words - 1) == fetch(from.get() + words - 1), "CUDA's copy");
        return seconds;
    };
}

Trial timesTableTrial() {
    return [table = onDevice<float>(tableCells)] {
        const double seconds =
            deviceSeconds([&] { timesTable<<<tableCells, 1, 0, stream()>>>(table.get(), tableColumns); });
        check(fetch(table.get() + tableCells - 1) == static_cast<float>((tableRows - 1) * (tableColumns - 1)),
              "CUDA's table");
        return seconds;
    };
}

void timesTableInto(float* table) {
    const auto onCard = onDevice<float>(tableCells);
    timesTable<<<tableCells, 1>>>(onCard.get(), tableColumns);
    require(cudaMemcpy(table, onCard.get(), tableCells * sizeof(float), cudaMemcpyDeviceToHost));
}

Sum pinnedSum() {
    const auto values = pinned<float>(1024);
    const auto result = pinned<float>(1);
    return {values.get(), result.get(), [=] {
                parallelSum<<<1, 1024, 0, stream()>>>(result.get(), values.get());
                finish();
            }};
}

Trial chainTrial(unsigned launches, unsigned threads, bool asGraph) {
    const auto counts = onDevice<uint32_t>(threads);
    std::function<void()> launch = [=] {
        for (unsigned i = 0; i < launches; ++i) increment<<<1, threads, 0, stream()>>>(counts.get());
    };
    if (asGraph) {
        cudaGraph_t graph = nullptr;
        require(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
        launch();
        require(cudaStreamEndCapture(stream(), &graph));
        cudaGraphExec_t instance = nullptr;
        require(cudaGraphInstantiateWithFlags(&instance, graph, 0));
        cudaGraphDestroy(graph);
        launch = [owned = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)] {
            require(cudaGraphLaunch(owned.get(), stream()));
        };
    }
    return [=] {
        const uint32_t before = fetch(counts.get());
        const double seconds = secondsFor([&] {
            launch();
            finish();
        });
        check(fetch(counts.get()) == before + launches, "CUDA's chain");
        return seconds;
    };
}

Trial scrambleTrial(unsigned launches, uint32_t turns, unsigned inFlight) {
    std::vector<std::shared_ptr<CUevent_st>> events(inFlight < launches ? inFlight : 0);
    std::generate(events.begin(), events.end(), [] { return newEvent(cudaEventDisableTiming); });
    return [=, state = onDevice<uint32_t>(1), expected = scrambled(launches * turns)] {
        require(cudaMemset(state.get(), 0, sizeof(uint32_t)));
        const double seconds = secondsFor([&] {
            for (unsigned i = 0; i < launches; ++i) {
                if (!events.empty()) require(cudaEventSynchronize(events[i % inFlight].get()));
                scramble<<<1, 1, 0, stream()>>>(state.get(), turns);
                if (!events.empty()) require(cudaEventRecord(events[i % inFlight].get(), stream()));
            }
            finish();
        });
        check(fetch(state.get()) == expected, "CUDA's scrambling");
        return seconds / launches;
    };
}

uint32_t scrambled(uint32_t turns) {
    uint32_t x = 0;
    for (uint32_t turn = 0; turn < turns; ++turn) x = (x ^ x >> 15) * 2654435761U + 1;
    return x;
}

Trial pageTrial() {
    constexpr std::size_t pageBytes = 4096;
    return [host = pinned<uint32_t>(pageBytes / 4), card = onDevice<uint32_t>(pageBytes / 4)] {
        ++host.get()[0];
        const double seconds = secondsFor([&] {
            require(cudaMemcpyAsync(card.get(), host.get(), pageBytes, cudaMemcpyHostToDevice, stream()));
            copyWord<<<1, 1, 0, stream()>>>(card.get());
            require(cudaMemcpyAsync(host.get(), card.get(), pageBytes, cudaMemcpyDeviceToHost, stream()));
            finish();
        });
        check(host.get()[1] == host.get()[0], "CUDA's page");
        return seconds;
    };
}

void allocateAndFree(std::size_t bytes) {
    onDevice<char>(bytes);
}

}  // namespace ingot::bench::cuda
