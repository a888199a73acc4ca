#include "check/findings.h"

namespace belay::check {

CoreId idOf(const machine::Core& core) { return core.index() * 2 + (core.kind() == machine::CoreKind::Vector ? 1 : 0); }

std::string coreName(CoreId core) { return fmt::format("{}{}", core % 2 == 0 ? "cube" : "vector", core / 2); }

Site siteOf(const Stamp& stamp, std::string note) {
    return {{stamp.site}, stamp.api, coreName(stamp.core), nameOf(pipeOf(stamp.lane)), std::move(note)};
}

std::string Place::describe(Span bytes) const {
    return fmt::format("bytes {} to {} of {}", static_cast<int64_t>(bytes.begin - base), bytes.end - 1 - base,
                       space == Space::Global ? "the allocation" : nameOf(space));
}

void Place::addAllocationSite(Finding& finding) const {
    if (allocatedAt == 0) return;
    const bool global = space == Space::Global;
    finding.sites.push_back({{allocatedAt}, global ? "aclrtMalloc" : "", global ? "host" : "", "", "allocated here"});
}

void Findings::merge(Findings& other) {
    for (auto& [key, theirs] : other.entries_) {
        Entry& ours = entries_[key];
        const uint64_t count = ours.count + theirs.count;
        if (ours.count == 0 ||
            std::tie(theirs.finding.severity, theirs.core) < std::tie(ours.finding.severity, ours.core)) {
            ours = std::move(theirs);
        }
        ours.count = count;
    }
    other.entries_.clear();
}

std::vector<Finding> Findings::take(const char* kernel) {
    std::vector<Finding> findings;
    for (auto& [key, entry] : entries_) {
        // Where there is no order at all, the cache is the lesser problem.
        const auto& [kind, site, other, variant] = key;
        const auto isAsSevere = [severity = entry.finding.severity](const auto& race) {
            return race.second.finding.severity <= severity;
        };
        if (kind == Kind::StaleCache &&
            std::any_of(entries_.lower_bound({Kind::Race, site, other, 0}),
                        entries_.upper_bound({Kind::Race, site, other, UINT64_MAX}), isAsSevere)) {
            continue;
        }
        entry.finding.kernel = kernel;
        entry.finding.count = entry.count;
        findings.push_back(std::move(entry.finding));
    }
    entries_.clear();
    std::stable_sort(findings.begin(), findings.end(),
                     [](const auto& a, const auto& b) { return a.severity < b.severity; });
    return findings;
}

}  // namespace belay::check
