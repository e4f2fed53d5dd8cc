// Properties of argument values, tried on seeded mutations of good ones.
#include "cli/data/value.h"

#include "cli/data/layout.h"
#include "cli/data/npy.h"
#include "cli/data/output.h"
#include "cli/data/scalar.h"
#include "support/error.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

namespace ingot::cli {
namespace {

using abi::ScalarType;
using abi::Type;
using Bytes = std::vector<std::byte>;

std::vector<abi::Argument> sampleArguments() {
    const Type float3{.kind = Type::Kind::Vector, .name = "float3", .size = 16, .scalar = ScalarType::Float, .rows = 3};
    const Type matrix{
        .kind = Type::Kind::Matrix, .name = "half2x3", .size = 16, .scalar = ScalarType::Half, .rows = 3, .count = 2};
    const Type pair{
        .kind = Type::Kind::Array, .name = "float3[2]", .size = 32, .count = 2, .members = {{.type = float3}}};
    const Type mixed{.kind = Type::Kind::Struct,
                     .name = "Mixed",
                     .size = 64,
                     .members = {{"a", 0, scalarType(ScalarType::Char)}, {"b", 16, pair}, {"c", 48, matrix}}};
    const Type nothing{.name = "void"};
    std::vector<abi::Argument> arguments;
    for (const Type& type :
         {scalarType(ScalarType::Long), scalarType(ScalarType::BFloat), float3, matrix, pair, mixed, nothing}) {
        arguments.push_back({.type = type});
        if (type.size != 0) arguments.push_back({.type = type, .isReference = true});
    }
    return arguments;
}

// Nothing if the value is refused, or too large to try. Anything but a user's error is let through, to fail the test.
std::optional<Bytes> load(const std::string& text, const abi::Argument& argument,
                          std::optional<ArrayForm>* form = nullptr) {
    try {
        const Value value = parseValue(text, argument, 1);
        if (value.bytes > 1U << 16U) return std::nullopt;
        Bytes bytes(value.bytes + 64);
        value.fill(bytes.data());
        EXPECT_EQ(Bytes(bytes.end() - 64, bytes.end()), Bytes(64)) << "wrote past the end for " << text;
        bytes.resize(value.bytes);
        if (form != nullptr) *form = value.form;
        return bytes;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Internal) throw;
        return std::nullopt;
    }
}

std::string mutate(std::string text, std::mt19937& random) {
    static const std::vector<std::string> pieces{"0",    "1",  "3",       "9999999999", "18446744073709551616",
                                                 "-",    ",",  ".",       "e9",         "nan",
                                                 "[",    "]",  "[]",      "{}",         "(",
                                                 ")",    "()", "(0,)",    "'",          "\"",
                                                 ">",    "V",  "f8",      "True",       "null",
                                                 "\xff", ":",  "\"a\":1,"};
    for (unsigned edits = 1 + (random() % 3); edits > 0; --edits) {
        const std::size_t at = random() % (text.size() + 1);
        const std::string& piece = pieces[random() % pieces.size()];
        // Keeping the length leaves a .npy file's own length field true, so that the edit reaches the parser.
        text.replace(at, random() % 2 == 0 ? piece.size() : random() % 3, piece);
    }
    return text;
}

std::string npyOf(const Bytes& bytes, const abi::Argument& argument, const std::optional<ArrayForm>& form) {
    const NpyFile file = encodeNpy(bytes, argument, form);
    return file.header + file.dense.value_or(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

class Values : public testing::Test {
protected:
    ~Values() override { std::filesystem::remove(path_); }

    std::string stored(const std::string& bytes) const {
        std::filesystem::remove(path_);  // Truncating a file in place makes some file systems wait for the disk.
        std::ofstream(path_, std::ios::binary) << bytes;
        return path_;
    }

    // With --gtest_shuffle --gtest_repeat=N, each repeat tries other mutations.
    std::mt19937 random_{
        GTEST_FLAG_GET(shuffle) ? static_cast<unsigned>(testing::UnitTest::GetInstance()->random_seed()) : 0U};
    std::string path_ = testing::TempDir() + "ingot-" + std::to_string(getpid()) + ".npy";
};

TEST_F(Values, WhatIsPrintedOrSavedReadsBackTheSame) {
    for (const abi::Argument& argument : sampleArguments()) {
        SCOPED_TRACE(argument.type.name);
        const Bytes bytes = load(argument.isReference ? "random:1" : "random:5", argument).value();
        EXPECT_EQ(load(formatValue(bytes, argument), argument), bytes);
        EXPECT_EQ(load(stored(npyOf(bytes, argument, std::nullopt)), argument), bytes);
    }
}

TEST_F(Values, MutatedTextIsRefusedOrPrintsStably) {
    int accepted = 0;
    for (const abi::Argument& argument : sampleArguments()) {
        const std::string printed = formatValue(load("iota:1", argument).value(), argument);
        for (int trial = 0; trial < 400; ++trial) {
            const std::string text = mutate(std::array<std::string, 3>{printed, "1,2,3", "iota:2"}[trial % 3], random_);
            const std::optional<Bytes> bytes = load(text, argument);
            if (!bytes || (argument.isReference && bytes->size() != argument.type.size)) continue;
            ++accepted;
            const std::string once = formatValue(*bytes, argument);
            EXPECT_EQ(formatValue(load(once, argument).value_or(Bytes()), argument), once) << text;
        }
    }
    EXPECT_GT(accepted, 100);
}

TEST_F(Values, MutatedArraysAreRefusedOrSaveAsTheyLoaded) {
    int accepted = 0;
    for (const abi::Argument& argument : sampleArguments()) {
        const std::string good = npyOf(load("iota:2", argument).value(), argument, std::nullopt);
        for (int trial = 0; trial < 250; ++trial) {
            const std::string file = mutate(good, random_);
            std::optional<ArrayForm> form;
            const std::optional<Bytes> bytes = load(stored(file), argument, &form);
            if (!bytes) continue;
            ++accepted;
            EXPECT_EQ(load(stored(npyOf(*bytes, argument, form)), argument), bytes) << file;
        }
    }
    EXPECT_GT(accepted, 100);
}

TEST_F(Values, DeepNestingIsRefused) {
    const abi::Argument argument{.type = scalarType(ScalarType::Float)};
    EXPECT_EQ(load(std::string(100'000, '[') + std::string(100'000, ']'), argument), std::nullopt);

    std::string header = "{'shape': (), 'fortran_order': False, 'descr': ";
    for (int depth = 0; depth < 5000; ++depth) header += "[('a',";
    header += "'<f4'";
    for (int depth = 0; depth < 5000; ++depth) header += ")]";
    header += "}";
    const std::string length{static_cast<char>(header.size()), static_cast<char>(header.size() >> 8U)};
    EXPECT_EQ(load(stored(std::string(npyMagic) + '\1' + '\0' + length + header + "four"), argument), std::nullopt);
}

TEST(Scalars, EveryHalfAndBfloatSurvivesPrinting) {
    for (const ScalarType type : {ScalarType::Half, ScalarType::BFloat}) {
        for (std::uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
            const std::string text = formatScalar(type, reinterpret_cast<const std::byte*>(&bits));
            std::uint32_t again = 0;
            parseScalar(text, type, reinterpret_cast<std::byte*>(&again));
            ASSERT_TRUE(again == bits || text == "nan") << text;
        }
    }
}

TEST(Scalars, BfloatIsRoundedOnce) {
    // Just above the midpoint of 1 and the next bfloat; as a float it would be on the midpoint, and round down.
    std::uint16_t bits = 0;
    parseScalar("1.003906251", ScalarType::BFloat, reinterpret_cast<std::byte*>(&bits));
    EXPECT_EQ(bits, 0x3F81);
}

}  // namespace
}  // namespace ingot::cli
