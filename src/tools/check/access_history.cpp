#include "tools/check/access_history.h"

#include <algorithm>

namespace ingot::check {
namespace {

constexpr std::size_t mostEntries = std::size_t{1} << 26;

}  // namespace

void AccessHistory::Page::halveGranule() {
    --shift_;
    for (std::vector<Record>& plane : planes_) {
        plane.resize(plane.size() * 2);
        for (std::size_t index = plane.size(); index-- > 0;) plane[index] = plane[index / 2];
    }
}

AccessHistory::Record AccessHistory::record(const Moment& moment, std::uint32_t site) {
    if (entries_.size() == mostEntries) reset();
    if (site >= latestBySite_.size()) latestBySite_.resize(site + 1);
    Record& latest = latestBySite_[site];
    if (latest == 0 || entryOf(latest).moment != moment) {
        entries_.push_back({moment, site});
        latest = static_cast<Record>(entries_.size() * abi::simdWidth);
    }
    return latest;
}

void AccessHistory::reset() {
    for (auto& [number, page] : pages_) {
        for (std::vector<Record>& plane : page.planes_) plane.clear();
    }
    entries_.clear();
    latestBySite_.clear();
}

}  // namespace ingot::check
