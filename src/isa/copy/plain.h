// Copies of whole blocks.
#pragma once

#include "isa/copy/bursts.h"

namespace belay::isa {

// `length` and `dstGap` count the route's units, and `srcGap` blocks.
void copyUnits(Core& core, const Route& route, const Operand& dst, const Operand& src, uint64_t count, int64_t length,
               int64_t srcGap, int64_t dstGap);

}  // namespace belay::isa
