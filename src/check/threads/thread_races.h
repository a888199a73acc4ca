// Finds the accesses of one block's threads that conflict and that nothing orders.
#pragma once

#include <functional>
#include <span>

#include "check/threads/warp_order.h"

namespace belay::check {

// One access of a run.
struct ThreadAccess {
    const ThreadRun* run;
    uint32_t index;

    uint32_t thread() const { return run->threadOf(index); }
};

struct ThreadRace {
    ThreadAccess earlier;
    ThreadAccess later;
    bool isHarmless;  // both write the same value
};

// The runs are those since the last barrier, in the order in which they began.
void findRaces(std::span<const ThreadRun> runs, const WarpOrder& order,
               const std::function<void(const ThreadRace&)>& report);

// Keeps two threads' worth of the runs that cover the same bytes in the same way, which is enough to race with a third.
void dropRepeatedRuns(std::vector<ThreadRun>& runs);

}  // namespace belay::check
