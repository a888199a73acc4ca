#pragma once

#include <string>

namespace belay::cli {

// Merges the records that a run's processes have added to an LCOV tracefile, and prints what share has run.
void finishCoverage(const std::string& path);

}  // namespace belay::cli
