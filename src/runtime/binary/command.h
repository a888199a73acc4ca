// Runs the `belay` that lies beside this library.
#pragma once

#include <string>
#include <vector>

#include "belay/acl/base.h"

namespace belay::runtime {

// All that it prints goes to the log. Returns whether it succeeded, as far as can be told: the program may reap
// children itself. Refuses with `code` if it cannot start.
bool runBelay(std::vector<std::string> command, const std::string& logPath, aclError code);

}  // namespace belay::runtime
