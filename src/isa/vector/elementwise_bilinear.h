// BilinearInterpolation, as one instruction. The chip's library composes it of a gather, a product and sums.
#pragma once

#include "belay/ascendc/vector_bilinear.h"
#include "isa/vector/lanewise.h"

namespace belay::isa {

void issueBilinear(Core& core, const Operand& dst, const Operand& src, const Operand& offsets, const Operand& weights,
                   const Operand& scratch, const device::BilinearShape& shape, const Lanes& lanes);

}  // namespace belay::isa
