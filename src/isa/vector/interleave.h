// Interleave and DeInterleave.
#pragma once

#include "isa/moves.h"

namespace belay::isa {

void issueInterleave(Core& core, bool zips, const Operand& dst0, const Operand& dst1, const Operand& src0,
                     const Operand* src1, int32_t count);

}  // namespace belay::isa
