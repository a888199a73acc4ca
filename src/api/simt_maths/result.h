#pragma once

#include <cmath>

#include "belay/simt/float_maths.h"

namespace belay::simt {

// Functions are worked out in double and rounded once, which hides the last bits in which C libraries differ.
inline float nearestFloat(double value) { return withOneNan(static_cast<float>(value)); }

inline bool isSubnormal(float x) { return x != 0 && std::fabs(x) < kSmallestNormal; }

}  // namespace belay::simt
