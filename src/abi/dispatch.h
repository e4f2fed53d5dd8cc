// The calling convention between the devices and generated code.
#pragma once

#include <array>
#include <cstdint>

namespace ingot::abi {

constexpr std::uint32_t simdWidth = 32;
constexpr std::uint32_t maxThreadsPerThreadgroup = 1024;
constexpr std::uint32_t maxThreadgroupBytes = 32768;
constexpr const char* entryName = "ingot_main";

using Extent = std::array<std::uint32_t, 3>;

/// Followed in memory by one 64-bit word for each of `KernelInfo::arguments`: a buffer's address, or the offset of a
/// threadgroup argument. Those offsets are multiples of 16 that start at or after `staticThreadgroupBytes`.
///
/// Code that is not packed runs threadgroups of one size, so a dispatch with smaller threadgroups at its edges is
/// issued as up to eight boxes.
struct DispatchHeader {
    Extent threadsPerGrid;
    Extent groupsPerGrid;
    Extent fullGroupSize;  ///< As dispatched.
    Extent groupSize;      ///< Of the threadgroups in this box.
    Extent origin;         ///< The box's first threadgroup. For packed CUDA code, the launch's first thread.
    Extent groupCount;     ///< In this box.
    /// The address of a 32-bit flag, never null. Once it is non-zero, loops that may be endless return.
    std::uint64_t cancelFlag;
};

/// Runs the work items `begin` to `end` of a box. An item is a threadgroup, counted along x first. In packed code it is
/// a run of up to `simdWidth` threads along the packed axis: there are ceil(extent / simdWidth) for each row of the
/// grid. `workspace` is aligned to 128 bytes and belongs to the calling worker.
using CpuEntry = void (*)(const DispatchHeader* header, void* workspace, std::uint64_t begin, std::uint64_t end);

/// One thread of the reference device. The functions may switch to other threads of the threadgroup.
struct ReferenceThread {
    Extent group;  ///< Position in the grid, with the box's origin added.
    std::uint32_t indexInGroup;
    void* threadgroupMemory;  ///< `maxThreadgroupBytes`, aligned to 128.

    /// These two wait until every lane in `mask` has made the same call with the same mask.
    std::uint32_t (*shuffle)(ReferenceThread*, std::uint32_t mask, std::uint32_t value, std::uint32_t sourceLane);
    std::uint32_t (*ballot)(ReferenceThread*, std::uint32_t mask, std::uint32_t vote);
    /// Waits until no thread can run: each has finished, or waits here or in one of the two above.
    void (*barrier)(ReferenceThread*);
    /// Lets the other threads run. The caller stays runnable.
    void (*yield)(ReferenceThread*);
};

using ReferenceEntry = void (*)(const DispatchHeader* header, ReferenceThread* thread);

// On CUDA the entry takes the header and its words as one parameter, by value. All threadgroup memory, static and
// bound, is the launch's dynamic shared memory. A block is (threads in a threadgroup, 1, 1), and block (x, y, z) runs
// threadgroup origin + (x, y, z). Packed code takes any block shape: thread t of block b runs grid position
// origin + b * blockSize + t, with x stretched by `Code::coarsening`, and skips positions past the grid.

}  // namespace ingot::abi
