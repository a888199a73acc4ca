// The room in UB for small matrices that lie side by side, one to each vector lane. Host code and kernels share this.
#pragma once

#include "ops/common/integers.h"

namespace belay::ops {

// Lanes come in the groups that one transposing instruction takes, up to a whole repeat.
inline constexpr int64_t kLaneGroup = 16;
inline constexpr int64_t kMostLanes = 64;

// For matrices of this many floats.
BELAY_ANYWHERE constexpr int64_t planesFor(int64_t floats) { return padTo(floats, kLaneGroup); }
// One more block keeps the same float of neighbouring matrices in different banks.
BELAY_ANYWHERE constexpr int64_t stagedPitchFor(int64_t floats) { return planesFor(floats) + 8; }

// As few lanes as keep every core busy, so that each has the least to copy. 0 if not even one group fits.
constexpr int64_t lanesFor(int64_t matrices, int64_t cores, int64_t lanesThatFit) {
    const int64_t wanted = padTo(partsOf(matrices, cores), kLaneGroup);
    const int64_t most = lanesThatFit < kMostLanes ? lanesThatFit / kLaneGroup * kLaneGroup : kMostLanes;
    return wanted < most ? wanted : most;
}

}  // namespace belay::ops
