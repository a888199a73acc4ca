// Plays the tapes of all cores against one clock: blocks start in waves, and copies meet in the memory system.
#pragma once

#include "timing/l2_cache.h"
#include "timing/signals.h"
#include "timing/tape.h"

namespace belay::timing {

// What a replay notes beside the times.
struct Detail {
    size_t slices = 0;
    bool hasCriticalPath = false;
};

// The profile comes with its launch described and its calls numbered, and gets its times.
void replayLaunch(Profile& profile, const Tapes& tapes, const SignalList& signals, L2Cache& cache, Detail detail = {});

}  // namespace belay::timing
