#include "tools/check/check.h"

namespace ingot::check {

void Context::add(const Key& key, Finding finding) {
    finding.kind = key.kind;
    finding.severity = key.severity;
    finding.dispatch = dispatch->list.describe(dispatch->command);
    findings_.push_back(std::move(finding));
}

std::vector<Finding> Context::takeFindings() {
    positions_.clear();
    lastKey_.reset();
    return merge(std::exchange(findings_, {}));
}

Location Context::locate(const abi::Site* site, std::string note) const {
    if (site && !site->places.empty()) return {site->places, std::move(note)};
    const abi::KernelInfo& kernel = dispatch->pipeline.info();
    return {{{.file = kernel.file, .function = kernel.name, .line = kernel.line}}, std::move(note)};
}

std::string Context::nameThread(const abi::Extent& groupPosition, std::uint32_t index) const {
    const runtime::Geometry& geometry = dispatch->geometry;
    std::vector<std::uint32_t> position;
    for (unsigned axis = 0; axis < 3; ++axis) {
        const std::uint32_t first = groupPosition[axis] * geometry.groupSize[axis];
        const std::uint32_t size = std::min(geometry.groupSize[axis], geometry.threads[axis] - first);
        position.push_back(first + (index % size));
        index /= size;
    }
    while (position.size() > 1 && geometry.threads[position.size() - 1] == 1) position.pop_back();
    return position.size() == 1 ? fmt::format("thread {}", position[0])
                                : fmt::format("thread ({})", fmt::join(position, ", "));
}

std::string_view nameAccess(SiteKind kind) {
    switch (kind) {
        case SiteKind::Store:
            return "write";
        case SiteKind::AtomicLoad:
            return "atomic read";
        case SiteKind::AtomicStore:
            return "atomic write";
        case SiteKind::AtomicUpdate:
            return "atomic update";
        default:
            return "read";
    }
}

std::int64_t elementAt(const runtime::ObservedObject& object, std::int64_t offset) {
    const auto size = static_cast<std::int64_t>(object.elementBytes);
    return (offset < 0 ? offset - size + 1 : offset) / size;
}

}  // namespace ingot::check
