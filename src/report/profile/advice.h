// What the numbers of a profile say about the kernel, and about the prediction itself.
#pragma once

#include "report/profile/summary.h"

namespace belay::report {

// The most valuable first.
std::vector<std::string> adviceFor(const Summary& summary);
std::vector<std::string> caveatsFor(const Summary& summary);

}  // namespace belay::report
