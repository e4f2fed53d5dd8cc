// <ingot/check.hpp>
#include "library/devices.h"
#include "metal/device.h"
#include "tools/check/report.h"
#include "tools/check/suppression.h"

#include <ingot/check.hpp>

#include <mutex>

namespace ingot::checking {
namespace {

struct Found {
    std::mutex mutex;
    std::vector<check::Finding> findings;
};

// Never destroyed: a queue may still be running while the process exits.
Found& found() {
    static auto& instance = *new Found;
    return instance;
}

void record(const std::vector<check::Finding>& findings) {
    if (findings.empty()) return;
    const std::scoped_lock lock(found().mutex);
    std::vector<check::Finding>& all = found().findings;
    all.insert(all.end(), findings.begin(), findings.end());
    all = check::merge(std::move(all));
}

}  // namespace

MTL::Device* device() {
    static MTL::Device* const handle = metal::handleFor(library::makeCheckedDevice({}, record));
    return handle;
}

std::vector<Finding> takeFindings() {
    const std::scoped_lock lock(found().mutex);
    std::vector<Finding> taken;
    for (const check::Finding& finding : std::exchange(found().findings, {})) {
        if (check::isIgnoredInSource(finding)) continue;
        Finding& copy = taken.emplace_back(Finding{.kind = std::string(nameOf(finding.kind)),
                                                   .isError = finding.severity == check::Severity::Error,
                                                   .report = check::toText(finding, false)});
        for (const check::Location& location : finding.locations)
            copy.locations.push_back({location.places[0].file, location.places[0].line});
    }
    return taken;
}

}  // namespace ingot::checking
