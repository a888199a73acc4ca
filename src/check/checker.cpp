#include "check/checker.h"

#include "check/core_checker.h"

namespace belay::check {

std::unique_ptr<machine::CoreObserver> Checker::attach(machine::Core& core) {
    return std::make_unique<CoreChecker>(*this, core);
}

std::vector<Finding> Checker::takeFindings(const char* kernel) {
    signals_.clear();
    for (auto& [id, shadow] : shadows_) shadow->reportOverwrites(findings_);
    std::vector<Finding> findings = findings_.take(kernel);
    for (Finding& finding : findings) {
        const bool isBetweenCores =
            finding.kind == Kind::Race && finding.sites.size() > 1 && finding.sites[0].core != finding.sites[1].core;
        for (size_t i = 0; isBetweenCores && i < 2; ++i) {
            const auto remedy = remedies_.find(finding.sites[i].frames.at(0));
            // Only the cores of one block wait for each other in that way.
            if (remedy != remedies_.end() && finding.sites[1 - i].core.starts_with("vector"))
                finding.fix =
                    fmt::format(fmt::runtime(remedy->second), fmt::format("${}", i), fmt::format("${}", 1 - i));
        }
    }
    return findings;
}

void Checker::advise(CallSite site, const char* remedy) {
    const std::lock_guard lock(mutex_);
    remedies_[site] = remedy;
}

std::vector<Footprint> Checker::footprints() const {
    std::vector<Footprint> footprints;
    for (const auto& [id, shadow] : shadows_)
        footprints.push_back({shadow->allocation(), shadow->wasWritten(), [kept = shadow] { return kept->touches(); }});
    return footprints;
}

SharedShadow& Checker::shadowAt(uint64_t address) {
    const machine::Allocation allocation = memory_.findNear(address).value();
    const std::lock_guard lock(mutex_);
    const auto known = shadows_.find(allocation.id);
    if (known != shadows_.end()) return *known->second;
    return *shadows_.emplace(allocation.id, std::make_shared<SharedShadow>(allocation, written_.of(allocation)))
                .first->second;
}

void Checker::collect(Findings& findings) {
    if (findings.empty()) return;
    const std::lock_guard lock(mutex_);
    findings_.merge(findings);
}

void Checker::release(uint64_t line, const RemoteClock::Pointer& known) {
    const std::lock_guard lock(mutex_);
    RemoteClock::Pointer& signal = signals_[line];
    signal = RemoteClock::join(signal, known);
    hasSignals_ = true;
}

RemoteClock::Pointer Checker::acquire(uint64_t line) {
    if (!hasSignals_) return nullptr;
    const std::lock_guard lock(mutex_);
    const auto signal = signals_.find(line);
    return signal != signals_.end() ? signal->second : nullptr;
}

}  // namespace belay::check
