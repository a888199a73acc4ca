// Words for two accesses that nothing orders.
#pragma once

#include "check/findings.h"

namespace belay::check {

struct Conflict {
    Stamp later;
    Stamp earlier;
    Overlap overlap;
    Place place;
};

// The fix is given in the terms that the kernel already uses.
Finding describeRaceInCore(const Conflict& conflict, bool usesMutexes);
Finding describeRaceBetweenCores(const Conflict& conflict);
// For two cores that write the same values, in place or by writing back a cache line.
Finding describeEqualWrites(const Conflict& conflict);
// One side is a scalar access whose cache line hides it from the other, or hides the other from it.
Finding describeStaleCache(const Conflict& conflict);

}  // namespace belay::check
