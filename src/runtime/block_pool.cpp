#include "runtime/block_pool.h"

#include "support/arithmetic.h"
#include "support/error.h"
#include "support/host.h"
#include "support/pages.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace ingot::runtime {
namespace {

constexpr std::uint64_t slabBytes = 1 << 20;

}  // namespace

BlockPool::BlockPool(Source source, std::uint64_t maxIdleBytes)
    : source_(std::move(source)), maxIdleBytes_(maxIdleBytes) {}

BlockPool::~BlockPool() {
    trim(0);
    std::ranges::for_each(slabs_, source_.free);
}

Block BlockPool::allocate(std::uint64_t size) {
    if (size <= maxSmallBytes) {
        return allocateSmall(std::bit_ceil(std::max(size, alignment)));
    }
    size = roundUp(size, pageBytes());
    {
        const std::scoped_lock lock(mutex_);
        const auto idle = std::ranges::find(idleLarge_.rbegin(), idleLarge_.rend(), size, &Block::size);
        if (idle != idleLarge_.rend()) {
            const Block block = *idle;
            idleLarge_.erase(std::next(idle).base());
            idleLargeBytes_ -= size;
            return block;
        }
    }
    return allocateFromSource(size);
}

void BlockPool::free(Block block) {
    block.isZero = false;
    if (block.size <= maxSmallBytes) {
        const std::scoped_lock lock(mutex_);
        idleSmall_[std::countr_zero(block.size)].push_back(block);
    } else if (block.size > maxIdleBytes_) {
        source_.free(block);
    } else {
        {
            const std::scoped_lock lock(mutex_);
            idleLarge_.push_back(block);
            idleLargeBytes_ += block.size;
        }
        trim(maxIdleBytes_);
    }
}

Block BlockPool::allocateSmall(std::uint64_t size) {
    const std::scoped_lock lock(mutex_);
    std::vector<Block>& idle = idleSmall_[std::countr_zero(size)];
    if (!idle.empty()) {
        const Block block = idle.back();
        idle.pop_back();
        return block;
    }
    std::uint64_t offset = roundUp(slabUsed_, std::min(size, pageBytes()));
    if (slabs_.empty() || offset + size > slabBytes) {
        slabs_.push_back(source_.allocate(slabBytes));
        offset = 0;
    }
    slabUsed_ = offset + size;
    const Block& slab = slabs_.back();
    return {.address = slab.address + offset,
            .size = size,
            .deviceAddress = slab.deviceAddress == 0 ? 0 : slab.deviceAddress + offset,
            .isZero = false};  // Nothing guards it from a kernel that overran its neighbour.
}

Block BlockPool::allocateFromSource(std::uint64_t size) {
    try {
        return source_.allocate(size);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::OutOfMemory) {
            throw;
        }
        trim(0);
        return source_.allocate(size);
    }
}

void BlockPool::trim(std::uint64_t maxIdleBytes) {
    std::unique_lock lock(mutex_);
    while (idleLargeBytes_ > maxIdleBytes) {
        const Block oldest = idleLarge_.front();
        idleLarge_.pop_front();
        idleLargeBytes_ -= oldest.size;
        lock.unlock();
        source_.free(oldest);
        lock.lock();
    }
}

BlockPool::Source hostPages() {
    return {
        .allocate =
            [](std::uint64_t size) {
                return Block{.address = addressOf(mapPages(size, true)), .size = size, .isZero = true};
            },
        .free = [](const Block& block) { unmapPages(pointerTo(block.address), block.size); },
    };
}

}  // namespace ingot::runtime
