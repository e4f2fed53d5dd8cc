#include "compiler/frontend/argument_indices.h"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace ingot::frontend {
namespace {

constexpr std::int64_t tableSize = 31;

struct Slot {
    bool isTaken = false;
    const TableEntry* owner = nullptr;
};

const char* tableName(const TableEntry& entry) {
    return entry.isThreadgroup ? "threadgroup" : "buffer";
}

}  // namespace

std::optional<IndexError> assignIndices(std::span<TableEntry> entries) {
    std::array<std::array<Slot, tableSize>, 2> tables;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const TableEntry& entry = entries[i];
        if (!entry.index) {
            continue;
        }
        if (*entry.index < 0 || *entry.index >= tableSize) {
            return IndexError{i, fmt::format("'{}' has {} index {}, which is outside 0 to {}", entry.name,
                                             tableName(entry), *entry.index, tableSize - 1)};
        }
        Slot& slot = tables.at(entry.isThreadgroup ? 1 : 0).at(*entry.index);
        if (entry.surelyExists && slot.owner != nullptr) {
            return IndexError{i, fmt::format("'{}' and '{}' both have {} index {}", slot.owner->name, entry.name,
                                             tableName(entry), *entry.index)};
        }
        slot = {true, entry.surelyExists ? &entry : slot.owner};
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        TableEntry& entry = entries[i];
        auto& table = tables.at(entry.isThreadgroup ? 1 : 0);
        for (std::int64_t index = 0; !entry.index; ++index) {
            if (index == tableSize) {
                return IndexError{i, fmt::format("no {} index is left for '{}': a kernel has {}", tableName(entry),
                                                 entry.name, tableSize)};
            }
            if (!std::exchange(table.at(index).isTaken, true)) {
                entry.index = index;
            }
        }
    }
    return std::nullopt;
}

}  // namespace ingot::frontend
