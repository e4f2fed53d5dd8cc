#include "abi/reflection.h"

namespace ingot::abi {

std::string_view nameOf(ScalarType scalar) {
    return scalarNames.at(static_cast<std::size_t>(scalar));
}

std::uint32_t sizeOf(ScalarType scalar) {
    constexpr std::array<std::uint32_t, scalarNames.size()> sizes = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4};
    return sizes.at(static_cast<std::size_t>(scalar));
}

}  // namespace ingot::abi
