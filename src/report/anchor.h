// What tells a line of source from the others when its number has changed.
#pragma once

#include <optional>
#include <string>

#include "report/source_location.h"

namespace belay::report {

// Its texts have no comments and no white space.
struct Anchor {
    std::string code;
    // The nearest lines that hold code.
    std::string before;
    std::string after;
    // Which it is, from 1, of the lines of its function that have this code, and how many those are.
    size_t copy = 1;
    size_t copies = 1;
};

// Empty when the source cannot be read.
std::optional<Anchor> anchorOf(const SourceLocation& location);

// Whether the anchor, taken from an earlier version of the source, stands for this line. It does for one line at most.
bool standsFor(const Anchor& anchor, const SourceLocation& location);

}  // namespace belay::report
