// Counts how often each statement and branch of the user's device code runs.
#pragma once

#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

struct CoverageTable {
    std::string text;  // as belayRegisterCoverage takes it
    uint64_t counters = 0;
};

// Puts a placeholder at each place to count, while the code is still as it was written.
CoverageTable planCoverage(DeviceModule& code);
// After all other lowering, which would take the counters for the kernel's own memory.
void addCounters(llvm::Module& module, const CoverageTable& table);

}  // namespace belay::plugin
