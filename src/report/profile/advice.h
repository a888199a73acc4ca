// What the numbers of a profile say about the kernel.
#pragma once

#include "report/profile/summary.h"

namespace belay::report {

// One for each of the profile's remedies, in their order.
std::vector<std::string> adviceFor(const Summary& summary);

}  // namespace belay::report
