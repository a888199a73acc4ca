// A finding whose sites have become source lines, and its text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "machine/finding.h"
#include "report/source_location.h"

namespace belay::report {

struct LocatedFinding {
    machine::Finding finding;
    // For each site: its line, then the calls that led there. Empty when none lies in the user's code.
    std::vector<std::vector<SourceLocation>> calls;
    std::optional<SourceLocation> launch;
    std::optional<SourceLocation> launchingScript = {};  // the line that led to `launch`
};

// `launchFrames` is the host's stack when it launched the kernel.
LocatedFinding locate(machine::Finding finding, std::span<const machine::CallSite> launchFrames);

// The finding's fix with $0, $1 ... replaced by the lines of its sites.
std::string fixOf(const LocatedFinding& located);

// The names of the kinds, in the order of machine::Kind.
std::span<const char* const> kindNames();
const char* nameOf(machine::Kind kind);
const char* nameOf(machine::Severity severity);

// One site as a finding would show it, without colour.
std::string siteText(const machine::Site& site);
std::string toText(const LocatedFinding& located, bool colour);

}  // namespace belay::report
