#include "tools/check/report.h"

#include <fmt/color.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace ingot::check {
namespace {

using Json = nlohmann::ordered_json;

/// Source and labels must not be able to steer the terminal.
std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
    return text;
}

class TextWriter {
public:
    explicit TextWriter(bool colour) : colour_(colour) {}
    std::string text;

    void heading(const abi::Place& place, std::string_view label, fmt::terminal_color colour,
                 const std::string& message) {
        const std::string column = place.column != 0 ? fmt::format(":{}", place.column) : "";
        text +=
            fmt::format("{} {} {}\n",
                        styled(printable(fmt::format("{}:{}{}:", place.file, place.line, column)), fmt::emphasis::bold),
                        styled(fmt::format("{}:", label), fmt::emphasis::bold | fmt::fg(colour)), printable(message));
    }

    void excerpt(const Location& location) {
        const abi::Place& place = location.places[0];
        if (!place.text.empty()) {
            const std::string_view before = std::string_view(place.text).substr(0, std::max(place.column, 1U) - 1);
            const auto characters = std::ranges::count_if(before, [](char byte) { return (byte & 0xc0) != 0x80; });
            text += fmt::format("{:>5} | {}\n      | {:{}}{}\n", place.line, printable(place.text), "", characters,
                                styled("^", fmt::fg(fmt::terminal_color::green)));
        }
        for (const abi::Place& call : std::span(location.places).subspan(1)) {
            text += printable(fmt::format("  called from {}:{}, in {}", call.file, call.line, call.function)) + '\n';
        }
    }

private:
    [[nodiscard]] std::string styled(std::string_view part, fmt::text_style style) const {
        return fmt::format(colour_ ? style : fmt::text_style(), "{}", part);
    }

    bool colour_;
};

Json toJson(const abi::Place& place) {
    return {{"file", place.file},
            {"line", place.line},
            {"column", place.column},
            {"function", place.function},
            {"source", place.text}};
}

abi::Place placeFrom(const Json& json) {
    return {json.at("file"), json.at("function"), json.at("source"), json.at("line"), json.at("column")};
}

std::string toUri(std::string_view path) {
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const unsigned char byte : path) {
        const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                           std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos;
        uri += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    }
    return uri;
}

/// In SARIF's messages brackets make links, and braces placeholders.
Json sarifMessage(std::string_view text) {
    std::string escaped;
    for (const char each : text) {
        if (each == '[' || each == ']' || each == '\\') escaped += '\\';
        if (each == '{' || each == '}') escaped += each;
        escaped += each;
    }
    return {{"text", escaped}};
}

Json sarifLocation(const abi::Place& place) {
    Json region{{"startLine", std::max(place.line, 1U)}, {"snippet", {{"text", place.text}}}};
    if (place.column != 0) region["startColumn"] = place.column;
    return {{"physicalLocation", {{"artifactLocation", {{"uri", toUri(place.file)}}}, {"region", region}}}};
}

}  // namespace

std::string toText(const Finding& finding, bool colour) {
    TextWriter writer(colour);
    const bool isError = finding.severity == Severity::Error;
    for (const Location& location : finding.locations) {
        if (&location == finding.locations.data()) {
            writer.heading(location.places[0], nameOf(finding.severity),
                           isError ? fmt::terminal_color::red : fmt::terminal_color::magenta,
                           fmt::format("{} [{}]", finding.message, nameOf(finding.kind)));
        } else {
            writer.heading(location.places[0], "note", fmt::terminal_color::cyan, location.note);
        }
        writer.excerpt(location);
    }
    return writer.text + fmt::format("  cause: {}\n  seen: {} time{}, in {}\n  remedy: {}\n", printable(finding.cause),
                                     finding.count, finding.count == 1 ? "" : "s", printable(finding.dispatch),
                                     finding.remedy);
}

Json toJson(const Finding& finding) {
    Json locations = Json::array();
    for (const Location& location : finding.locations) {
        Json& entry = locations.emplace_back(toJson(location.places[0]));
        entry["note"] = location.note;
        entry["called_from"] = Json::array();
        for (const abi::Place& call : std::span(location.places).subspan(1))
            entry["called_from"].push_back(toJson(call));
    }
    return {{"kind", nameOf(finding.kind)}, {"severity", nameOf(finding.severity)},
            {"message", finding.message},   {"cause", finding.cause},
            {"remedy", finding.remedy},     {"dispatch", finding.dispatch},
            {"count", finding.count},       {"locations", locations}};
}

Finding fromJson(const Json& json) {
    Finding finding{.kind = parseKind(json.at("kind").get<std::string>()),
                    .severity = json.at("severity") == "error" ? Severity::Error : Severity::Warning,
                    .message = json.at("message"),
                    .cause = json.at("cause"),
                    .remedy = json.at("remedy"),
                    .dispatch = json.at("dispatch"),
                    .count = json.at("count")};
    for (const Json& entry : json.at("locations")) {
        Location& location = finding.locations.emplace_back(Location{{placeFrom(entry)}, entry.at("note")});
        for (const Json& call : entry.at("called_from")) location.places.push_back(placeFrom(call));
    }
    return finding;
}

Json toSarif(std::span<const Finding> findings) {
    Json rules = Json::array();
    for (const std::string_view kind : kindNames) rules.push_back({{"id", kind}});
    Json results = Json::array();
    for (const Finding& finding : findings) {
        Json related = Json::array();
        for (const Location& location : finding.locations) {
            for (const abi::Place& place : location.places) {
                if (&place == finding.locations[0].places.data()) continue;
                Json entry = sarifLocation(place);
                entry["id"] = related.size();
                entry["message"] = sarifMessage(&place == location.places.data() ? location.note : "called from here");
                related.push_back(std::move(entry));
            }
        }
        results.push_back({{"ruleId", nameOf(finding.kind)},
                           {"level", nameOf(finding.severity)},
                           {"message", sarifMessage(fmt::format("{}: {}. Remedy: {}.", finding.message, finding.cause,
                                                                finding.remedy))},
                           {"occurrenceCount", finding.count},
                           {"locations", Json::array({sarifLocation(finding.locations[0].places[0])})},
                           {"relatedLocations", related}});
    }
    const Json run{{"tool", {{"driver", {{"name", "Ingot"}, {"rules", rules}}}}}, {"results", results}};
    return {{"version", "2.1.0"}, {"runs", Json::array({run})}};
}

}  // namespace ingot::check
