// Reuses memory whose source is slow: mapping and faulting pages in, pinning them, or a GPU's allocator.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

namespace ingot::runtime {

struct Block {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::uint64_t deviceAddress = 0;  ///< Of pinned host memory: where a device sees it. Otherwise 0.
    bool isZero = false;
};

class BlockPool {
public:
    /// Blocks up to this size share slabs. A larger one is a whole allocation of the source's, in whole pages.
    static constexpr std::uint64_t maxSmallBytes = 64 << 10;
    static constexpr std::uint64_t alignment = 256;

    struct Source {
        std::function<Block(std::uint64_t size)> allocate;  ///< Throws an out-of-memory error.
        std::function<void(const Block&)> free;
    };

    /// Keeps up to `maxIdleBytes` of large blocks for reuse.
    BlockPool(Source source, std::uint64_t maxIdleBytes);
    ~BlockPool();
    BlockPool(const BlockPool&) = delete;
    BlockPool& operator=(const BlockPool&) = delete;

    Block allocate(std::uint64_t size);
    void free(Block block);

private:
    Block allocateSmall(std::uint64_t size);
    Block allocateFromSource(std::uint64_t size);
    void trim(std::uint64_t maxIdleBytes);

    Source source_;
    std::uint64_t maxIdleBytes_;
    std::mutex mutex_;
    std::vector<Block> slabs_;
    std::uint64_t slabUsed_ = 0;
    std::array<std::vector<Block>, 17> idleSmall_;  // By the logarithm of their size.
    std::deque<Block> idleLarge_;                   // Oldest first.
    std::uint64_t idleLargeBytes_ = 0;
};

/// Owns a block until it goes back to its pool.
class PooledBlock : public Block {
public:
    PooledBlock(BlockPool& pool, std::uint64_t length) : Block(pool.allocate(length)), pool_(pool) {}
    ~PooledBlock() { pool_.free(*this); }
    PooledBlock(const PooledBlock&) = delete;
    PooledBlock& operator=(const PooledBlock&) = delete;

private:
    BlockPool& pool_;
};

/// Pages of the host's, huge where they fit, with a fault just outside each allocation.
BlockPool::Source hostPages();

}  // namespace ingot::runtime
