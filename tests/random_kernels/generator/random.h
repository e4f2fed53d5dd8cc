// Choices from a seed. The standard distributions are avoided, since their results differ between libraries.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>
#include <vector>

namespace ingot::random_kernels {

class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    std::uint64_t bits() { return engine_(); }
    std::uint32_t below(std::uint64_t limit) { return engine_() % limit; }
    std::uint32_t between(std::uint32_t least, std::uint32_t most) { return least + below(most - least + 1); }
    bool percent(unsigned chance) { return below(100) < chance; }

    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }
    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[below(choices.size())];
    }

    /// Calls one of the functions, each as often as its weight says.
    template <class Result>
    Result oneOf(std::initializer_list<std::pair<unsigned, std::function<Result()>>> choices) {
        unsigned total = 0;
        for (const auto& choice : choices) total += choice.first;
        unsigned ticket = below(total);
        const auto* choice = choices.begin();
        for (; ticket >= choice->first; ++choice) ticket -= choice->first;
        return choice->second();
    }

private:
    std::mt19937_64 engine_;
};

/// A weight that is zero unless the choice is allowed.
constexpr unsigned when(bool allowed, unsigned weight) {
    return allowed ? weight : 0;
}

}  // namespace ingot::random_kernels
