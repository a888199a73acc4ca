// How far a prediction can be trusted.
#pragma once

#include "report/profile/summary.h"

namespace belay::report {

Range rangeOf(const Summary& summary);
std::vector<std::string> caveatsFor(const Summary& summary);

}  // namespace belay::report
