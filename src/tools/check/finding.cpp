#include "tools/check/finding.h"

#include "support/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace ingot::check {

Kind parseKind(std::string_view name) {
    const auto* found = std::ranges::find(kindNames, name);
    if (found == kindNames.end())
        fail(ErrorKind::Usage, "'{}' is no kind of finding; the kinds are {}", name, fmt::join(kindNames, ", "));
    return static_cast<Kind>(found - kindNames.begin());
}

std::vector<Finding> merge(std::vector<Finding> findings) {
    using Lines = std::set<std::pair<std::string, std::uint32_t>>;
    std::map<std::pair<Kind, Lines>, std::size_t> positions;
    std::vector<Finding> merged;
    for (Finding& finding : findings) {
        Lines lines;
        for (const Location& location : finding.locations)
            lines.emplace(location.places[0].file, location.places[0].line);
        const auto [position, isNew] = positions.try_emplace({finding.kind, std::move(lines)}, merged.size());
        if (isNew) {
            merged.push_back(std::move(finding));
            continue;
        }
        Finding& kept = merged[position->second];
        const std::uint64_t count = kept.count + finding.count;
        if (finding.severity > kept.severity) kept = std::move(finding);
        kept.count = count;
    }
    return merged;
}

}  // namespace ingot::check
