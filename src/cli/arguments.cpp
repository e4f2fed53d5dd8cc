#include "cli/arguments.h"

#include "support/hash.h"

#include <fmt/format.h>

#include <algorithm>

namespace ingot::cli {
namespace {

using Kind = abi::Argument::Kind;

// A parameter without a name is known by its index.
std::string nameOf(const abi::Argument& argument) {
    if (!argument.name.empty()) return argument.name;
    return fmt::format("{}{}", argument.kind == Kind::ThreadgroupMemory ? "threadgroup" : "buffer", argument.index);
}

std::string describe(const abi::Argument& argument) {
    return fmt::format("'{}' ({})", nameOf(argument), declaredType(argument));
}

const abi::Argument& findArgument(const abi::KernelInfo& kernel, const std::string& name) {
    const auto found = std::ranges::find(kernel.arguments, name, nameOf);
    if (found != kernel.arguments.end()) return *found;
    std::vector<std::string> names;
    std::ranges::transform(kernel.arguments, std::back_inserter(names), nameOf);
    fail(ErrorKind::NotFound, "kernel '{}' has no argument '{}'; {}", kernel.name, name,
         names.empty() ? "it takes none" : fmt::format("it has: {}", fmt::join(names, ", ")));
}

void checkNames(const abi::KernelInfo& kernel, const std::vector<Assignment>& values,
                const std::vector<Assignment>& threadgroupLengths) {
    for (const Assignment& value : values) {
        if (findArgument(kernel, value.name).kind != Kind::ThreadgroupMemory) continue;
        fail(ErrorKind::Usage, "'{0}' is threadgroup memory, which takes no value; give --threadgroup-memory {0}=BYTES",
             value.name);
    }
    for (const Assignment& length : threadgroupLengths) {
        if (findArgument(kernel, length.name).kind == Kind::ThreadgroupMemory) continue;
        fail(ErrorKind::Usage, "'{0}' is a buffer, not threadgroup memory; give {0}=VALUE", length.name);
    }
}

std::string exampleFor(const abi::Argument& argument) {
    if (argument.kind == Kind::ThreadgroupMemory) return fmt::format("--threadgroup-memory {}=BYTES", nameOf(argument));
    if (argument.isReference) return fmt::format("{}=VALUE", nameOf(argument));
    return fmt::format("{0}=FILE.npy or {0}=zeros:N", nameOf(argument));
}

}  // namespace

std::string declaredType(const abi::Argument& argument) {
    const char* space = argument.kind == Kind::DeviceBuffer ? "device" : "threadgroup";
    const char* qualifier = argument.isConst ? "const " : "";
    if (argument.kind == Kind::ConstantBuffer) {
        space = "constant";
        qualifier = "";
    }
    return fmt::format("{}{} {}{}", qualifier, space, argument.type.name, argument.isReference ? '&' : '*');
}

Arguments::Arguments(std::shared_ptr<const runtime::Pipeline> pipeline, const std::vector<Assignment>& values,
                     const std::vector<Assignment>& threadgroupLengths, std::uint64_t seed)
    : pipeline_(std::move(pipeline)) {
    const abi::KernelInfo& kernel = pipeline_->info();
    checkNames(kernel, values, threadgroupLengths);

    std::vector<std::string> missing;
    std::string example;
    for (std::size_t position = 0; position < kernel.arguments.size(); ++position) {
        const abi::Argument& argument = kernel.arguments[position];
        const abi::ArgumentTraits& traits = pipeline_->traits().arguments[position];
        if (!traits.exists) continue;
        const std::string name = nameOf(argument);
        const bool isThreadgroup = argument.kind == Kind::ThreadgroupMemory;
        const std::string* text = findValue(isThreadgroup ? threadgroupLengths : values, name);
        if (text == nullptr) {
            if (missing.empty()) example = exampleFor(argument);
            missing.push_back(describe(argument));
        } else if (isThreadgroup) {
            threadgroupLengths_.push_back({traits.index, parseCount(*text, "--threadgroup-memory")});
        } else {
            const auto parse = [&] { return parseValue(*text, argument, seed ^ digestOf(name).low); };
            buffers_.push_back({&argument, traits, within("argument " + describe(argument), parse)});
        }
    }
    if (!missing.empty()) {
        fail(ErrorKind::Usage, "kernel '{}' has no value for {}; add, for example, {}", kernel.name,
             fmt::join(missing, ", "), example);
    }
}

void Arguments::load() {
    for (BoundBuffer& bound : buffers_) {
        within("argument " + describe(*bound.argument), [&] {
            // Even an empty array needs an address, and a struct may have been given without its last padding.
            const auto length = std::max<std::uint64_t>({bound.value.bytes, bound.argument->type.size, 1});
            bound.buffer = runtime::Buffer::create(pipeline_->device(), length);
            bound.value.fill(bound.buffer->contents());
        });
    }
}

void Arguments::bind(runtime::CommandList& commands) const {
    commands.setPipeline(pipeline_);
    for (const BoundBuffer& bound : buffers_) commands.setBuffer(bound.traits.index, bound.buffer);
    for (const auto& [index, bytes] : threadgroupLengths_) commands.setThreadgroupLength(index, bytes);
}

const BoundBuffer& Arguments::buffer(const std::string& name) const {
    const abi::Argument& argument = findArgument(pipeline_->info(), name);
    const auto found = std::ranges::find(buffers_, &argument, &BoundBuffer::argument);
    if (found != buffers_.end()) return *found;
    if (argument.kind == Kind::ThreadgroupMemory) {
        fail(ErrorKind::Usage, "'{}' is threadgroup memory, which ends with its threadgroup", name);
    }
    fail(ErrorKind::Usage, "'{}' does not exist unless the function constant '{}' is true", name, argument.condition);
}

}  // namespace ingot::cli
