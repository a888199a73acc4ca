// From return addresses to the user's files and lines.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "machine/finding.h"

namespace belay::report {

struct SourceLocation {
    std::string file = {};  // without line tables: the binary and an offset, with line 0
    int line = 0;
    std::string function = {};
};

// The calls that lie in the user's code, inlined ones included, innermost first. Thread-safe.
std::vector<SourceLocation> userCalls(std::span<const machine::CallSite> frames);

// False for Belay's headers and the system's.
bool isUserFile(std::string_view path);

}  // namespace belay::report
