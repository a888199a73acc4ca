// The fill of a cube buffer, and the load of a sparse matrix.
#pragma once

#include "isa/cube/fractal_walk.h"

namespace belay::isa::cube {

void issueBlockFill(Core& core, const Operand& dst, uint16_t repeatTimes, uint16_t blockNum, uint16_t dstGap,
                    uint64_t valueBits);

void issueSparseLoad(Core& core, const Operand& dst, const Operand& src, const Operand& indices, int64_t first,
                     int64_t fractals);

}  // namespace belay::isa::cube
