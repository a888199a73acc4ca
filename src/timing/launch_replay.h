// Plays the tapes of all cores against one clock: blocks start in waves, and copies meet in the memory system.
#pragma once

#include <span>

#include "machine/launch.h"
#include "timing/signals.h"
#include "timing/tape.h"

namespace belay::timing {

// The tapes are in block order, and are used up.
Profile replayLaunch(const machine::LaunchRequest& request, std::span<std::unique_ptr<Tape>> tapes, Signals& signals,
                     size_t slices);

}  // namespace belay::timing
