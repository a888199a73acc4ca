// Widens elements of 8 and 4 bits to floats, on the best SIMD target.
#pragma once

#include "numeric/nz_layout.h"

namespace belay::numeric {

// `type` is Int8, Int4 or a tiny float. Reads `rows` consecutive rows of a fractal, and writes them `pitch` apart.
void widenFractalRows(ElementType type, const void* from, int64_t rows, float* to, int64_t pitch);

}  // namespace belay::numeric
