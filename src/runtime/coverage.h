// How often the lines of kernels have run, for the file that BELAY_COVERAGE names.
#pragma once

#include "belay/launch_abi.h"

namespace belay::runtime {

// Says once of each kernel that was built without counters that it is left out.
void noteLaunchForCoverage(const device::CompiledKernel& kernel);
// Adds this process's counts to the file. False if that fails.
bool saveCoverage();
void restartCoverageInChild();

}  // namespace belay::runtime
