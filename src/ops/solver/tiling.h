#pragma once

#include "chip/chip.h"
#include "ops/solver/kernel.h"

namespace belay::ops {

// Lanes if they fit and the batch fills enough of them, and else strips. n is at most kLargestInverse.
InverseTiling tileInverse(int64_t n, int64_t matrices, const chip::Soc& soc);

}  // namespace belay::ops
