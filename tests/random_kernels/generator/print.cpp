// Writes a program as MSL. Whatever the code does not mention is left out, so that a shrunk kernel is short, and so
// that a kernel with no need of its threadgroup looks that way to the compiler.
#include "random_kernels/generator/program.h"

#include <fmt/format.h>

#include <cctype>
#include <ranges>

namespace ingot::random_kernels {
namespace {

bool mentions(std::string_view text, std::string_view name) {
    const auto isWordAt = [&](std::size_t at) {
        return at < text.size() && (std::isalnum(text[at]) || text[at] == '_');
    };
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
        if (!isWordAt(at - 1) && !isWordAt(at + name.size())) return true;
    }
    return false;
}

std::string text(const Expression& expression) {
    std::array<std::string, 4> operands;
    for (std::size_t o = 0; o < expression.operands.size(); ++o) operands[o] = text(expression.operands[o]);
    return fmt::format(fmt::runtime(expression.format), operands[0], operands[1], operands[2], operands[3]);
}

std::string text(const Block& block, const std::string& indent);

std::string switchText(const Statement& statement, const std::string& indent) {
    std::string result = fmt::format("switch ({}) {{\n", text(statement.expression));
    for (std::size_t c = 0; c < statement.cases.size(); ++c) {
        result += indent + (statement.cases[c].labels.empty() ? "default: " : "");
        for (const std::uint32_t label : statement.cases[c].labels) result += fmt::format("case {}: ", label);
        result += "{\n" + text(statement.blocks[c], indent + "    ") + indent + "}\n";
    }
    return result + indent + "}";
}

std::string text(const Statement& statement, const std::string& indent) {
    const auto braced = [&](std::size_t b) {
        return "{\n" + text(statement.blocks[b], indent + "    ") + indent + "}";
    };
    const std::string head = text(statement.expression);
    switch (statement.kind) {
        using enum Statement::Kind;
        case If:
            return fmt::format("if ({}) {}{}", head, braced(0),
                               statement.blocks[1].empty() ? "" : " else " + braced(1));
        case For: {
            const Block& step = statement.blocks[1];
            return fmt::format("for (; {}; {}) {}", head, step.empty() ? "" : text(step[0].expression), braced(0));
        }
        case While:
            return fmt::format("while ({}) {}", head, braced(0));
        case DoWhile:
            return fmt::format("do {} while ({});", braced(0), head);
        case Switch:
            return switchText(statement, indent);
        case Break:
            return "break;";
        case Continue:
            return "continue;";
        case Barrier:
            return "threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);";
        default:
            return head + ";";
    }
}

std::string text(const Block& block, const std::string& indent) {
    std::string result;
    for (const Statement& statement : block) result += indent + text(statement, indent) + "\n";
    return result;
}

/// Puts before `user` those declarations that it needs, directly or through a later one.
std::string withDeclarations(const std::vector<Declaration>& declarations, std::string user, std::string_view indent) {
    for (const auto& [name, definition] : std::views::reverse(declarations)) {
        if (mentions(user, name)) user = fmt::format("{}{}\n{}", indent, definition, user);
    }
    return user;
}

std::string bodyText(const Function& function) {
    return withDeclarations(function.locals, text(function.body, "    ") + "    " + text(function.exit) + ";\n",
                            "    ");
}

/// A name that every function can use. The kernel receives or computes it, and passes it down to the helpers.
struct Ambient {
    std::string type;
    std::string name;
    std::string attribute;
    std::string definition;
};

std::vector<Ambient> ambients(const Program& program) {
    const Extent& grid = program.dispatch.threads;
    const std::uint32_t groupSize = volume(program.dispatch.groupSize);
    std::vector<Ambient> all{
        {"device const uint*", "input", "buffer(0)"},
        {"constant uint*", "uniforms", "buffer(1)"},
        {"device uint*", "output", "buffer(2)"},
        {"device const uint*", "zeros", "buffer(3)"},
        {"device uint*", "scratch", "buffer(4)"},
        {"uint3", "position", "thread_position_in_grid"},
        {"uint3", "grid", "threads_per_grid"},
        {"uint3", "group", "threadgroup_position_in_grid"},
        {"uint3", "groups", "threadgroups_per_grid"},
        {"uint3", "local", "thread_position_in_threadgroup"},
        {"uint3", "size", "threads_per_threadgroup"},
        {"uint", "index", "thread_index_in_threadgroup"},
        {"uint", "lane", "thread_index_in_simdgroup"},
        {"uint", "simdgroup", "simdgroup_index_in_threadgroup"},
        {"uint", "id", "",
         grid[2] > 1   ? "uint id = (position.z * grid.y + position.y) * grid.x + position.x;"
         : grid[1] > 1 ? "uint id = position.y * grid.x + position.x;"
                       : "uint id = position.x;"},
        {"thread uint&", "hash", "", "uint hash = 0;"},
    };
    switch (program.tileHome) {
        case TileHome::ThreadgroupArray:
            all.push_back({"threadgroup uint*", "tile", "", fmt::format("threadgroup uint tile[{}];", groupSize)});
            break;
        case TileHome::ThreadgroupArgument:
            all.push_back({"threadgroup uint*", "tile", "threadgroup(0)"});
            break;
        case TileHome::DeviceMemory:
            all.push_back(
                {"device uint*", "tile", "",
                 fmt::format(
                     "device uint* tile = scratch + ((group.z * groups.y + group.y) * groups.x + group.x) * {};",
                     groupSize)});
    }
    return all;
}

std::vector<Declaration> prelude() {
    return {
        {"fold", "template <typename T> static T fold(T v) { return v ^ (v >> 32); }"},
        {"digest",
         "static uint digest(uint2 v) { return v.x * 263 + v.y; }\n"
         "static uint digest(uint3 v) { return digest(v.xy) * 263 + v.z; }\n"
         "static uint digest(uint4 v) { return digest(v.xyz) * 263 + v.w; }"},
        {"active_lanes", "static uint active_lanes() { return uint(simd_vote::vote_t(simd_active_threads_mask())); }"},
        {"if_active",
         "template <typename T> static T if_active(T value, uint source) {\n"
         "    return (active_lanes() >> source & 1) != 0 ? value : T(0);\n"
         "}"},
        {"matrix_product",
         "static uint2 matrix_product(float2 left, float2 right) {\n"
         "    if (active_lanes() != 0xffffffff) return uint2(0);\n"
         "    simdgroup_float8x8 a(0.0f), b(0.0f), c(0.0f);\n"
         "    for (int e = 0; e < 2; ++e) {\n"
         "        a.thread_elements()[e] = left[e];\n"
         "        b.thread_elements()[e] = right[e];\n"
         "    }\n"
         "    simdgroup_multiply(c, a, b);\n"
         "    return uint2(uint(c.thread_elements()[0]), uint(c.thread_elements()[1]));\n"
         "}"},
    };
}

}  // namespace

std::string print(const Program& program) {
    std::vector<Declaration> helpers;
    helpers.reserve(program.helpers.size());
    for (const Function& helper : program.helpers) {
        helpers.push_back({helper.name, fmt::format("{} {}(PARAMETERS{}) {{\n{}}}\n", helper.prefix, helper.name,
                                                    helper.parameters, bodyText(helper))});
    }
    std::string body = bodyText(program.kernel);
    const std::string helperText = [&] {
        const std::string both = withDeclarations(helpers, body, "");
        return both.substr(0, both.size() - body.size());
    }();

    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    std::vector<Declaration> definitions;
    const std::vector<Ambient> all = ambients(program);
    for (const auto& [type, name, attribute, definition] : all) {
        if (attribute.empty()) definitions.push_back({name, definition});
        if (!mentions(helperText, name) && name != "hash") continue;
        parameters.push_back(type + " " + name);
        arguments.push_back(name);
    }
    const std::string macros = fmt::format("#define PARAMETERS {}\n#define ARGUMENTS {}\n", fmt::join(parameters, ", "),
                                           fmt::join(arguments, ", "));
    body = withDeclarations(definitions, body + macros, "    ");

    std::vector<std::string> inputs;
    for (const auto& [type, name, attribute, definition] : all) {
        if (!attribute.empty() && mentions(body, name))
            inputs.push_back(fmt::format("{} {} [[{}]]", type, name, attribute));
    }
    body.resize(body.size() - macros.size());

    const std::string code = fmt::format("{}{}kernel void {}(\n    {}) {{\n{}}}\n", helperText.empty() ? "" : macros,
                                         helperText, program.kernel.name, fmt::join(inputs, ",\n    "), body);
    std::vector<Declaration> shared = prelude();
    shared.push_back({"Record", program.types});
    const Dispatch& dispatch = program.dispatch;
    return fmt::format(
        "// {} {} --threadgroup {}\n// uniforms={}\n#include <metal_stdlib>\nusing namespace metal;\n\n{}",
        dispatch.countsGroups ? "--groups" : "--grid",
        fmt::join(dispatch.countsGroups ? dispatch.groups() : dispatch.threads, ","),
        fmt::join(dispatch.groupSize, ","), fmt::join(program.uniforms, ","), withDeclarations(shared, code, ""));
}

}  // namespace ingot::random_kernels
