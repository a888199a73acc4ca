// The ranking of a radix sort, which dav-3510 works out with histograms in registers.
#pragma once

#include "library/compose/steps.h"

namespace belay::library {

// Writes where each value of the sorted list is among `values`, as Uint32. Floats are ordered by their bits: -0 is
// below 0, and a NaN lies beyond the infinity of its sign.
void rankByDigits(const Operand& positions, const Operand& values, uint64_t count, bool descending);

}  // namespace belay::library
