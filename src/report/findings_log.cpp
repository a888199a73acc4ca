#include "report/findings_log.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "os/tally.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

using machine::Severity;

constexpr size_t kMostEntriesNamed = 5;

bool wantsColour(std::FILE* output) {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return isatty(fileno(output)) != 0 && (refusal == nullptr || *refusal == '\0') &&
           (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string identityOf(const LocatedFinding& located) {
    const machine::Finding& finding = located.finding;
    std::string places;
    for (size_t site = 0; site < finding.sites.size(); ++site) {
        if (located.calls[site].empty() || finding.sites[site].isContext) continue;
        places += fmt::format("\n{} {}", finding.sites[site].api, finding.sites[site].pipe);
        for (const SourceLocation& call : located.calls[site]) places += fmt::format(" {}:{}", call.file, call.line);
    }
    // Without a line, only the message tells two findings apart.
    return fmt::format("{}\n{}\n{}\n{}", nameOf(finding.kind), nameOf(finding.severity), finding.kernel,
                       places.empty() ? finding.message : places);
}

os::Fact matchOf(const Suppression& suppression) { return os::factNamed(suppression.text); }

std::string describe(const RecordedFinding& entry) {
    std::string text = entry.kind;
    if (!entry.kernel.empty()) text += " in kernel " + entry.kernel;
    if (entry.sites.empty() || entry.sites[0].calls.empty()) return text;
    const SourceLocation& place = entry.sites[0].calls[0].location;
    return fmt::format("{} at {}:{}", text, place.file, place.line);
}

}  // namespace

FindingsLog::FindingsLog(std::FILE* output, std::vector<Suppression> suppressions, Baseline baseline)
    : output_(output),
      suppressions_(std::move(suppressions)),
      findingsBySuppression_(suppressions_.size()),
      baseline_(std::move(baseline)) {}

bool FindingsLog::suppresses(const LocatedFinding& located) {
    bool suppressed = false;
    for (size_t index = 0; index < suppressions_.size(); ++index) {
        if (!suppressions_[index].matches(located)) continue;
        ++findingsBySuppression_[index];
        os::tell(matchOf(suppressions_[index]));
        suppressed = true;
    }
    return suppressed;
}

FindingsLog::Fate FindingsLog::add(machine::Finding finding, std::span<const machine::CallSite> launchFrames,
                                   std::vector<std::string>* taker) {
    LocatedFinding located = locate(std::move(finding), launchFrames);
    const std::string identity = identityOf(located);
    const std::lock_guard lock(mutex_);
    auto seen = byIdentity_.find(identity);
    if (seen == byIdentity_.end()) {
        const bool accepted = baseline_.accepts(located);
        const Seen first = {suppresses(located) ? Fate::Suppressed
                            : accepted          ? Fate::InBaseline
                                                : Fate::Printed,
                            findings_.size()};
        if (first.fate == Fate::Printed) {
            Kept kept = {fmt::format("{:016x}", std::hash<std::string>()(identity)), located.finding.severity};
            kept_.reserve(findings_.size() + 1);
            findings_.push_back({toJson(located, kept.id)});
            kept_.push_back(std::move(kept));
        }
        seen = byIdentity_.emplace(identity, first).first;
    }
    if (seen->second.fate != Fate::Printed) return seen->second.fate;
    Kept& kept = kept_[seen->second.index];
    findings_[seen->second.index].count += located.finding.count;
    if (taker != nullptr) {
        taker->push_back(toJsonWithText(located, kept.id));
        return Fate::Taken;
    }
    const bool isFirst = kept.timesShown == 0;
    if (isFirst) {
        std::fputs(toText(located, wantsColour(output_)).c_str(), output_);
        std::fflush(output_);
    }
    kept.timesShown += located.finding.count;
    kept.recent = std::move(located);
    return isFirst ? Fate::Printed : Fate::Repeated;
}

std::vector<std::string> FindingsLog::takeRecent(bool withWarnings) {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> taken;
    for (Kept& kept : kept_) {
        if (kept.recent && (withWarnings || kept.severity != Severity::Warning))
            taken.push_back(toJsonWithText(*kept.recent, kept.id));
        kept.recent.reset();
    }
    return taken;
}

void FindingsLog::clear() {
    const std::lock_guard lock(mutex_);
    byIdentity_.clear();
    kept_.clear();
    findings_.clear();
}

uint64_t FindingsLog::faultsAndErrors() const {
    const std::lock_guard lock(mutex_);
    uint64_t times = 0;
    for (const Kept& kept : kept_) {
        if (kept.severity != Severity::Warning) times += kept.timesShown;
    }
    return times;
}

std::string FindingsLog::remarks() const {
    const std::lock_guard lock(mutex_);
    std::string text;
    for (size_t index = 0; index < suppressions_.size(); ++index) {
        const Suppression& suppression = suppressions_[index];
        if (!os::wasTold(matchOf(suppression))) {
            text += fmt::format("belay: the suppression '{}' matched nothing\n", suppression.text);
        } else if (suppression.line != 0 && findingsBySuppression_[index] > 1) {
            text +=
                fmt::format("belay: the suppression '{}' hides {} different findings; --baseline tells them apart\n",
                            suppression.text, findingsBySuppression_[index]);
        }
    }
    const std::vector<const RecordedFinding*> gone = baseline_.unmatched();
    if (!gone.empty()) {
        text +=
            fmt::format("belay: {} finding{} of the baseline did not occur\n", gone.size(), gone.size() > 1 ? "s" : "");
    }
    for (size_t index = 0; index < std::min(gone.size(), kMostEntriesNamed); ++index) {
        text += fmt::format("  {}\n", describe(*gone[index]));
    }
    if (gone.size() > kMostEntriesNamed) text += fmt::format("  and {} more\n", gone.size() - kMostEntriesNamed);
    return printable(text);
}

std::string FindingsLog::closingLine() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> parts;
    for (const Severity severity : {Severity::Fault, Severity::Error, Severity::Warning}) {
        uint64_t distinct = 0;
        uint64_t times = 0;
        for (const Kept& kept : kept_) {
            if (kept.severity != severity || kept.timesShown == 0) continue;
            ++distinct;
            times += kept.timesShown;
        }
        if (distinct == 0) continue;
        parts.push_back(fmt::format("{} {}{}", distinct, nameOf(severity), distinct > 1 ? "s" : ""));
        if (times > distinct) parts.back() += fmt::format(" ({} times)", times);
    }
    const auto addLeftOut = [&](Fate fate, const char* how) {
        const auto count = std::ranges::count(byIdentity_, fate, [](const auto& entry) { return entry.second.fate; });
        if (count != 0) parts.push_back(fmt::format("{} {}", count, how));
    };
    addLeftOut(Fate::Suppressed, "suppressed");
    addLeftOut(Fate::InBaseline, "in the baseline");
    return parts.empty() ? "" : fmt::format("belay: {}\n", fmt::join(parts, ", "));
}

std::error_code FindingsLog::saveTo(const FindingsFile& file) {
    const std::lock_guard lock(mutex_);
    if (const std::error_code error = file.add(findings_)) return error;
    for (Contribution& finding : findings_) finding.saved = finding.count;
    return {};
}

}  // namespace belay::report
