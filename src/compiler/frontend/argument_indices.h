// Gives each of a kernel's arguments its place in the buffer or threadgroup table.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace ingot::frontend {

struct TableEntry {
    std::string name;
    bool isThreadgroup = false;
    std::optional<std::int64_t> index;
    /// If not, another argument may have its index.
    bool surelyExists = true;
};

struct IndexError {
    std::size_t entry;
    std::string message;
};

/// An entry with no index takes the lowest that is free in its table, once those that are written are reserved.
std::optional<IndexError> assignIndices(std::span<TableEntry> entries);

}  // namespace ingot::frontend
