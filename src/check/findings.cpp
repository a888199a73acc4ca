#include "check/findings.h"

namespace belay::check {

CoreId idOf(const machine::Core& core) { return core.index() * 2 + (core.kind() == machine::CoreKind::Vector ? 1 : 0); }

std::string coreName(CoreId core) {
    return core == kSomeCore ? "another core" : fmt::format("{}{}", core % 2 == 0 ? "cube" : "vector", core / 2);
}

Site siteOf(const Stamp& stamp, std::string note) {
    return {{stamp.site}, stamp.api, coreName(stamp.core), nameOf(pipeOf(stamp.lane)), std::move(note)};
}

std::string Place::describe(Span bytes) const {
    const char* const whole = space != Space::Global ? nameOf(space)
                              : tensor == nullptr    ? "the allocation"
                              : *tensor == '\0'      ? "the tensor"
                                                     : tensor;
    const auto first = static_cast<int64_t>(bytes.begin - base);
    return bytes.end - bytes.begin == 1 ? fmt::format("byte {} of {}", first, whole)
                                        : fmt::format("bytes {} to {} of {}", first, bytes.end - 1 - base, whole);
}

const char* Place::whyUndefined() const {
    return tensor == nullptr ? "aclrtMalloc does not clear memory" : "an empty tensor holds no values";
}

void Place::addAllocationSite(Finding& finding) const {
    if (allocatedAt == 0) return;
    const bool global = space == Space::Global;
    finding.sites.push_back(
        {{allocatedAt}, global && tensor == nullptr ? "aclrtMalloc" : "", global ? "host" : "", "", "allocated here"});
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
    for (const Finding& finding : std::vector(findings)) dropWarningsOf(finding, findings);
    std::stable_sort(findings.begin(), findings.end(),
                     [](const auto& a, const auto& b) { return a.severity < b.severity; });
    return findings;
}

void dropWarningsOf(const Finding& use, std::vector<Finding>& findings) {
    if (use.kind != Kind::OutOfBounds) return;
    std::erase_if(findings, [&](const Finding& warning) {
        const auto isItsCall = [&](const Site& site) {
            return !site.isContext && site.api == warning.sites[0].api &&
                   site.frames.at(0) == warning.sites[0].frames.at(0);
        };
        return warning.kind == Kind::Capacity && warning.severity == Severity::Warning &&
               std::ranges::any_of(use.sites, isItsCall);
    });
}

}  // namespace belay::check
