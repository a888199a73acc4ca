// Finds what would make a launch faster, by replaying it with each change that might.
#pragma once

#include "timing/l2_cache.h"
#include "timing/signals.h"
#include "timing/tape.h"

namespace belay::timing {

// `cache` is L2 as the launch found it. The best comes first.
std::vector<Remedy> findRemedies(const Profile& profile, const Tapes& tapes, const SignalList& signals,
                                 const L2Cache& cache);

}  // namespace belay::timing
