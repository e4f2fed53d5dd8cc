// Findings as text for people, as JSON for programs, and as SARIF for code review.
#pragma once

#include "tools/check/finding.h"

#include <nlohmann/json_fwd.hpp>

#include <span>

namespace ingot::check {

std::string toText(const Finding& finding, bool colour);
nlohmann::ordered_json toJson(const Finding& finding);
Finding fromJson(const nlohmann::ordered_json& json);
nlohmann::ordered_json toSarif(std::span<const Finding> findings);

}  // namespace ingot::check
