#include "tools/check/suppression.h"

#include <algorithm>
#include <charconv>

namespace ingot::check {
namespace {

template <class Test>
bool anyPlace(const Finding& finding, Test test) {
    return std::ranges::any_of(finding.locations,
                               [&](const Location& location) { return std::ranges::any_of(location.places, test); });
}

}  // namespace

Suppression::Suppression(std::string_view rule) : kind_(parseKind(rule.substr(0, rule.find(':')))) {
    rule.remove_prefix(std::min(rule.size(), nameOf(kind_).size() + 1));
    if (const std::size_t colon = rule.rfind(':'); colon != std::string_view::npos) {
        std::uint32_t line = 0;
        const auto [stop, problem] = std::from_chars(rule.begin() + colon + 1, rule.end(), line);
        if (problem == std::errc{} && stop == rule.end()) line_ = line;
        if (line_) rule = rule.substr(0, colon);
    }
    file_ = rule;
}

bool Suppression::covers(const Finding& finding) const {
    return finding.kind == kind_ && anyPlace(finding, [&](const abi::Place& place) {
               return (file_.empty() || place.file == file_ || place.file.ends_with('/' + file_)) &&
                      line_.value_or(place.line) == place.line;
           });
}

bool isIgnoredInSource(const Finding& finding) {
    return anyPlace(finding, [&](const abi::Place& place) {
        const std::size_t comment = place.text.find("ingot-ignore:");
        return comment != std::string::npos && place.text.find(nameOf(finding.kind), comment) != std::string::npos;
    });
}

}  // namespace ingot::check
