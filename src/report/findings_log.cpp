#include "report/findings_log.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace belay::report {
namespace {

using machine::Severity;

bool wantsColour(std::FILE* output) {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return isatty(fileno(output)) != 0 && (refusal == nullptr || *refusal == '\0') &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string identityOf(const LocatedFinding& located) {
    const machine::Finding& finding = located.finding;
    std::vector<std::string> places;
    for (const auto& calls : located.calls) {
        if (!calls.empty()) places.push_back(fmt::format("{}:{}", calls[0].file, calls[0].line));
    }
    // Without a line, only the message tells two findings apart.
    return fmt::format("{}\n{}\n{}\n{}\n{}", nameOf(finding.kind), nameOf(finding.severity), finding.kernel,
                       fmt::join(places, "\n"), places.empty() ? finding.message : "");
}

}  // namespace

FindingsLog::FindingsLog(std::FILE* output, std::vector<Suppression> suppressions)
    : output_(output), suppressions_(std::move(suppressions)) {}

void FindingsLog::add(machine::Finding finding, std::span<const machine::CallSite> launchFrames) {
    LocatedFinding located = locate(std::move(finding), launchFrames);
    std::string identity = identityOf(located);
    const std::lock_guard lock(mutex_);
    if (std::ranges::any_of(suppressions_, [&](const Suppression& known) { return known.matches(located); })) {
        suppressed_.insert(std::move(identity));
        return;
    }
    const auto [entry, isNew] = indexByIdentity_.try_emplace(std::move(identity), findings_.size());
    if (!isNew) {
        findings_[entry->second].finding.count += located.finding.count;
        return;
    }
    std::fputs(toText(located, wantsColour(output_)).c_str(), output_);
    std::fflush(output_);
    findings_.push_back(std::move(located));
}

uint64_t FindingsLog::faultsAndErrors() const {
    const std::lock_guard lock(mutex_);
    uint64_t times = 0;
    for (const LocatedFinding& located : findings_) {
        if (located.finding.severity != Severity::Warning) times += located.finding.count;
    }
    return times;
}

std::string FindingsLog::closingLine() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> parts;
    for (const Severity severity : {Severity::Fault, Severity::Error, Severity::Warning}) {
        uint64_t distinct = 0;
        uint64_t times = 0;
        for (const LocatedFinding& located : findings_) {
            if (located.finding.severity != severity) continue;
            ++distinct;
            times += located.finding.count;
        }
        if (distinct == 0) continue;
        parts.push_back(fmt::format("{} {}{}", distinct, nameOf(severity), distinct > 1 ? "s" : ""));
        if (times > distinct) parts.back() += fmt::format(" ({} times)", times);
    }
    if (!suppressed_.empty()) parts.push_back(fmt::format("{} suppressed", suppressed_.size()));
    return parts.empty() ? "" : fmt::format("belay: {}\n", fmt::join(parts, ", "));
}

std::string FindingsLog::json() const {
    const std::lock_guard lock(mutex_);
    return toJson(findings_);
}

}  // namespace belay::report
