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

// Holds on to the file of a module that has just been loaded, so that its lines outlast the file's removal or
// replacement. False if it does so already.
bool keepLinesOf(machine::CallSite code);

// False for Belay's headers and the system's.
bool isUserFile(std::string_view path);

}  // namespace belay::report
