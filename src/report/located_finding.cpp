#include "report/located_finding.h"

#include <fmt/core.h>

#include <charconv>

#include "report/script_lines.h"
#include "report/source_text.h"

namespace belay::report {
namespace {

constexpr const char* kKindNames[] = {"out-of-bounds", "misaligned",   "bad-parameter", "capacity",    "deadlock",
                                      "assert",        "unsupported",  "race",          "stale-cache", "host-race",
                                      "flag-misuse",   "queue-misuse", "uninitialized", "timeout",     "lost-bits",
                                      "dead-handle",   "leak",         "state-left-on", "not-finite"};
static_assert(std::size(kKindNames) == static_cast<size_t>(machine::Kind::NotFinite) + 1);

}  // namespace

std::span<const char* const> kindNames() { return kKindNames; }
const char* nameOf(machine::Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

const char* nameOf(machine::Severity severity) {
    constexpr const char* kNames[] = {"fault", "error", "warning"};
    return kNames[static_cast<size_t>(severity)];
}

LocatedFinding locate(machine::Finding finding, std::span<const machine::CallSite> launchFrames) {
    LocatedFinding located = {std::move(finding), {}, {}};
    for (const machine::Site& site : located.finding.sites) located.calls.push_back(userCalls(site.frames));
    const std::vector<SourceLocation> calls = userCalls(launchFrames);
    if (!calls.empty()) located.launch = calls[0];
    if (calls.size() > 1) located.launchingScript = scriptLineAt(launchFrames.back());
    return located;
}

std::string fixOf(const LocatedFinding& located) {
    const auto lineOf = [&](size_t site) -> std::string {
        if (located.calls[site].empty() || located.calls[site][0].line == 0) return "?";
        const SourceLocation& place = located.calls[site][0];
        if (located.calls[0].empty() || located.calls[0][0].file == place.file) return std::to_string(place.line);
        return fmt::format("{} of {}", place.line, shortPath(place.file));
    };
    const std::string& fix = located.finding.fix;
    const char* const end = fix.data() + fix.size();
    std::string result;
    for (const char* next = fix.data(); next != end;) {
        size_t site = SIZE_MAX;
        const char* afterNumber = *next == '$' ? std::from_chars(next + 1, end, site).ptr : next;
        if (site < located.calls.size()) {
            result += lineOf(site);
            next = afterNumber;
        } else {
            result += *next++;
        }
    }
    return result;
}

}  // namespace belay::report
