// Runs a program or script whose own status may say nothing of what its processes have found.
#pragma once

#include <string>

#include <functional>

#include "compiler/text.h"

namespace belay::cli {

// Ends as the command does, except that status 0 becomes `errorStatus` if any of its processes had a finding that
// counts. `newFindingsFile`, unless empty, is left without findings if none of them has written it.
[[noreturn]] void supervise(const compiler::Words& command, int errorStatus, const std::string& newFindingsFile,
                            const std::function<void()>& afterwards);

}  // namespace belay::cli
