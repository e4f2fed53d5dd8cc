// A binary archive: finished code for named targets, with which a program needs no compiler.
#pragma once

#include "abi/kernel.h"
#include "runtime/library.h"
#include "support/hash.h"

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace ingot::runtime {

class Pipeline;

class Archive {
public:
    static std::shared_ptr<Archive> parse(std::string_view bytes, std::string_view name);
    static std::shared_ptr<Archive> load(const std::filesystem::path& path);
    [[nodiscard]] std::string serialize() const;

    /// Adds code that runs any dispatch of the kernel on `target`, which need not be this machine's.
    void add(const Library& library, const abi::Specialization& specialization, const abi::Target& target);
    /// The same for the device of a pipeline and for the oldest of its kind, with the variants used so far.
    void add(const Pipeline& pipeline);

    [[nodiscard]] std::optional<abi::KernelTraits> findTraits(const Library& library,
                                                              const abi::Specialization& specialization) const;
    [[nodiscard]] std::optional<abi::Code> findCode(const Library& library, const abi::Specialization& specialization,
                                                    const abi::Target& target, const abi::Variant& variant) const;

private:
    void addCode(const Library& library, const abi::Specialization& specialization, const abi::Target& target,
                 const abi::Variant& variant);

    mutable std::mutex mutex_;
    std::map<Digest, std::string> entries_;
};

}  // namespace ingot::runtime
