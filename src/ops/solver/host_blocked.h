// LU and inversion of one matrix of any size, recursively on the shared matrix product.
#pragma once

#include "numeric/scratch.h"
#include "ops/solver/host.h"

namespace belay::ops {

// Both work on a copy in `scratch`, and return 0 or the 1-based index of the first zero pivot.
int32_t factorBlocked(const Matrix& matrix, int32_t* pivots, numeric::Scratch& scratch);
int32_t invertBlocked(const Matrix& in, const Matrix& out, bool parallel, numeric::Scratch& scratch);

}  // namespace belay::ops
