// NDDMA: any strides on both sides, and padding on both ends of each dimension.
#pragma once

#include "belay/ascendc/copy_nd.h"
#include "isa/moves.h"

namespace belay::isa {

void issueNdCopy(Core& core, const Operand& dst, const Operand& src, const device::NdCopy& copy,
                 const AscendC::NdDmaConfig& config);

}  // namespace belay::isa
