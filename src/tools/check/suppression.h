// Findings that a project knows of and accepts.
#pragma once

#include "tools/check/finding.h"

namespace ingot::check {

class Suppression {
public:
    /// `KIND`, `KIND:FILE` or `KIND:FILE:LINE`, where FILE is the end of a path.
    explicit Suppression(std::string_view rule);

    [[nodiscard]] bool covers(const Finding& finding) const;

private:
    Kind kind_;
    std::string file_;
    std::optional<std::uint32_t> line_;
};

/// Whether one of the finding's lines holds the comment `ingot-ignore: KIND`.
bool isIgnoredInSource(const Finding& finding);

}  // namespace ingot::check
