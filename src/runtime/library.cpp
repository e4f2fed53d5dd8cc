#include "runtime/library.h"

#include "abi/container.h"
#include "runtime/compilation.h"
#include "support/file.h"

#include <fmt/format.h>

#include <algorithm>

namespace ingot::runtime {
namespace {

constexpr std::size_t maxNamesListed = 40;

std::size_t sharedPrefix(std::string_view a, std::string_view b) {
    return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

}  // namespace

abi::Source readSource(const std::filesystem::path& path, abi::CompileOptions options) {
    std::error_code deleted;
    return {.name = path,
            .directory = std::filesystem::current_path(deleted),
            .text = readFile(path),
            .options = std::move(options)};
}

std::shared_ptr<const Library> Library::compile(const abi::Source& source) {
    abi::CompiledSource compiled = compileSource(source);
    std::vector<abi::Unit> units;
    units.push_back(std::move(compiled.unit));
    return std::make_shared<Library>(std::move(units), std::move(compiled.warnings));
}

std::shared_ptr<const Library> Library::link(std::span<const std::shared_ptr<const Library>> parts) {
    std::vector<abi::Unit> units;
    std::string warnings;
    for (const auto& part : parts) {
        units.insert(units.end(), part->units().begin(), part->units().end());
        warnings += part->warnings();
    }
    return std::make_shared<Library>(std::move(units), std::move(warnings));
}

std::shared_ptr<const Library> Library::parse(std::string_view bytes, std::string_view name) {
    return std::make_shared<Library>(abi::unsealAs<std::vector<abi::Unit>>(abi::libraryFormat, bytes, name), "");
}

std::shared_ptr<const Library> Library::load(const std::filesystem::path& path) {
    return parse(readFile(path), path.native());
}

std::string Library::serialize() const {
    return abi::seal(abi::libraryFormat, abi::encode(units_));
}

Library::Library(std::vector<abi::Unit> units, std::string warnings)
    : units_(std::move(units)), warnings_(std::move(warnings)) {
    for (const abi::Unit& unit : units_) {
        const Digest digest = digestOf(abi::encode(unit.name, unit.options, unit.preprocessed));
        for (const abi::KernelInfo& info : unit.reflection.kernels) {
            if (const Kernel* other = find(info.name)) {
                fail(ErrorKind::Compile, "{}:{}: error: kernel '{}' is already defined at {}:{}; rename one of them",
                     info.file, info.line, info.name, other->info->file, other->info->line);
            }
            indexByName_.emplace(info.name, kernels_.size());
            kernels_.push_back({.info = &info, .unit = &unit, .unitDigest = digest});
        }
    }
}

const Library::Kernel* Library::find(std::string_view name) const {
    const auto found = indexByName_.find(name);
    return found == indexByName_.end() ? nullptr : &kernels_[found->second];
}

const Library::Kernel& Library::kernel(std::string_view name) const {
    if (const Kernel* found = find(name)) {
        return *found;
    }
    for (const abi::Unit& unit : units_) {
        if (std::ranges::count(unit.reflection.graphicsFunctions, name) != 0) {
            fail(ErrorKind::Unsupported, "'{}' is a graphics function, and Ingot does not support rendering", name);
        }
    }
    if (kernels_.empty()) {
        fail(ErrorKind::NotFound, "there is no kernel '{}': the library has no kernels", name);
    }
    std::vector<std::string_view> names;
    names.reserve(kernels_.size());
    for (const Kernel& kernel : kernels_) {
        names.emplace_back(kernel.info->name);
    }
    std::string rest;
    if (names.size() > maxNamesListed) {
        std::ranges::sort(names, std::greater(), [&](std::string_view other) { return sharedPrefix(other, name); });
        rest = fmt::format(" and {} more", names.size() - maxNamesListed);
        names.resize(maxNamesListed);
    }
    fail(ErrorKind::NotFound, "there is no kernel '{}'; the library has {}{}", name, fmt::join(names, ", "), rest);
}

}  // namespace ingot::runtime
