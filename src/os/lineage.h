// This process and those above it, as /proc shows them.
#pragma once

#include <string>
#include <vector>

namespace belay::os {

// The folders of /proc for this process, its parent, and so on up.
std::vector<std::string> lineage();

// Names the run that an environment variable was set for: the outermost process that was started with the variable, or
// shell script that exports it. Each command of an interactive shell is a run of its own.
std::string runOf(const std::string& variable);

}  // namespace belay::os
