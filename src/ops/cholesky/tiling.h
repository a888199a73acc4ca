#pragma once

#include "chip/chip.h"
#include "ops/cholesky/kernel.h"

namespace belay::ops {

// Chooses the kernel that should finish first, and how many cores it gets.
CholeskyTiling tileCholesky(int64_t n, int64_t matrices, bool upper, const chip::Soc& soc);

}  // namespace belay::ops
