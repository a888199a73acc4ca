// Known findings that the user has asked not to hear of.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/located_finding.h"

namespace belay::report {

struct Suppression {
    std::optional<machine::Kind> kind;  // any when empty
    std::string file;                   // a glob for the last components of the path; any place when empty
    int line = 0;                       // any when 0
    std::string text;                   // as the user wrote it

    // True when any line of any site matches, callers included. Never true for a fault.
    bool matches(const LocatedFinding& located) const;
};

// Reads KIND[:FILE[:LINE]],... Throws std::invalid_argument, saying what is wrong.
std::vector<Suppression> parseSuppressions(std::string_view text);

}  // namespace belay::report
