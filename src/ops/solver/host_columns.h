// Gauss-Jordan inversion of complex matrices that fit in a core's caches, with a SIMD lane for each row.
#pragma once

#include "ops/solver/host.h"

namespace belay::ops {

inline constexpr int64_t kSmallestInverseByColumns = 8;
inline constexpr int64_t kLargestInverseByColumns = 256;

// Inverts `count` matrices on this thread. `out` may be `in`.
void invertByColumns(const Matrix& in, const Matrix& out, int64_t count, int32_t* info);

}  // namespace belay::ops
