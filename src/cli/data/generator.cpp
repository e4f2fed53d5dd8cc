// Made-up data: zeros:N, iota:N and random:N.
#include "cli/data/layout.h"
#include "cli/data/scalar.h"
#include "cli/data/value.h"
#include "support/error.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace ingot::cli {
namespace {

using abi::ScalarType;

template <class Store>
void fillScalars(const abi::Type& type, std::uint64_t elements, std::byte* destination, Store store) {
    forEachRun(type, elements, [&](const Run& run) {
        const std::uint64_t size = sizeOf(run.scalar);
        for (std::uint64_t index = 0; index < run.count; ++index) {
            store(run.scalar, destination + run.offset + (index * size));
        }
    });
}

// Reals lie in [0, 1). Integers lie below `elements`, so that they can index a buffer of the same length.
void storeRandom(std::uint64_t bits, std::uint64_t elements, ScalarType scalar, std::byte* destination) {
    const std::uint64_t largest = factsOf(scalar).largest;
    if (largest != 0) {
        storeCount(bits % (std::min(elements - 1, largest) + 1), scalar, destination);
        return;
    }
    // No more digits than the type holds, or rounding could reach 1.
    std::uint64_t steps = 1U << 24U;
    if (scalar == ScalarType::Half) steps = 1U << 11U;
    if (scalar == ScalarType::BFloat) steps = 1U << 8U;
    storeReal(static_cast<double>(bits & (steps - 1)) / static_cast<double>(steps), scalar, destination);
}

}  // namespace

std::optional<Value> parseGenerator(const std::string& text, const abi::Type& type, std::uint64_t seed) {
    const std::size_t colon = text.find(':');
    const std::string kind = text.substr(0, colon);
    if (kind != "zeros" && kind != "iota" && kind != "random") return std::nullopt;

    std::uint64_t elements = 0;
    try {
        parseScalar(colon == std::string::npos ? "" : text.substr(colon + 1), ScalarType::ULong,
                    reinterpret_cast<std::byte*>(&elements));
    } catch (const Error&) {
        fail(ErrorKind::Usage, "'{}' needs a whole number of elements, as in {}:1024", text, kind);
    }
    const auto fill = [=](std::byte* destination) {
        if (kind == "iota") {
            fillScalars(type, elements, destination,
                        [next = std::uint64_t{0}](ScalarType scalar, std::byte* at) mutable {
                            storeCount(next++, scalar, at);
                        });
        } else if (kind == "random") {
            std::mt19937_64 random(seed);
            fillScalars(type, elements, destination,
                        [&](ScalarType scalar, std::byte* at) { storeRandom(random(), elements, scalar, at); });
        }
    };
    return Value{.bytes = checkedProduct(elements, strideOf(type)), .fill = fill};
}

}  // namespace ingot::cli
