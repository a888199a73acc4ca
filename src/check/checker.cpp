#include "check/checker.h"

#include "check/core_checker.h"

namespace belay::check {

std::unique_ptr<machine::CoreObserver> Checker::attach(machine::Core& core) {
    return std::make_unique<CoreChecker>(*this, core);
}

std::vector<Finding> Checker::takeFindings(const char* kernel) {
    signals_.clear();
    for (auto& [id, shadow] : shadows_) shadow.reportOverwrites(findings_);
    return findings_.take(kernel);
}

std::optional<Checker::HostConflict> Checker::findHostConflict(uint64_t allocationId, Span bytes, bool hostWrites) {
    const auto shadow = shadows_.find(allocationId);
    if (shadow == shadows_.end()) return std::nullopt;
    const auto found = shadow->second.findConflict(bytes, hostWrites ? Use::Write : Use::Read);
    if (!found) return std::nullopt;
    const auto& [stamp, overlap] = *found;
    const bool writes = stamp.use != Use::Read;
    const std::string range = Place::of(shadow->second.allocation()).describe(overlap.span);
    return HostConflict{siteOf(stamp, fmt::format("{} {}", writes ? "writes" : "reads", range)), writes, overlap.bytes};
}

SharedShadow& Checker::shadowAt(uint64_t address) {
    const machine::Allocation allocation = memory_.findNear(address).value();
    const std::lock_guard lock(mutex_);
    return shadows_.try_emplace(allocation.id, allocation, written_.of(allocation)).first->second;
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
}

RemoteClock::Pointer Checker::acquire(uint64_t line) {
    const std::lock_guard lock(mutex_);
    const auto signal = signals_.find(line);
    return signal != signals_.end() ? signal->second : nullptr;
}

}  // namespace belay::check
