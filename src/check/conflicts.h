// Words for two accesses that nothing orders.
#pragma once

#include "check/findings.h"

namespace belay::check {

struct Conflict {
    const Stamp& later;
    const Stamp& earlier;
    const Overlap& overlap;
    Place place;
};

Finding describeRaceInCore(const Conflict& conflict);
Finding describeRaceBetweenCores(const Conflict& conflict);
// One side is a scalar access whose cache line hides it from the other, or hides the other from it.
Finding describeStaleCache(const Conflict& conflict);

}  // namespace belay::check
