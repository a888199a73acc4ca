// Gather, Gatherb, Scatter and Brcb.
#pragma once

#include "isa/moves.h"

namespace belay::isa {

void issueGather(Core& core, const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                 const Lanes& lanes, uint16_t dstRepeatStride);

void issueScatter(Core& core, const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                  const Lanes& lanes, uint16_t srcRepeatStride);

void issueBlockGather(Core& core, const Operand& dst, const Operand& src, const Operand& offsets, uint8_t repeats,
                      Strides dstStrides);

void issueBroadcast(Core& core, const Operand& dst, const Operand& src, uint8_t repeats, Strides dstStrides);

}  // namespace belay::isa
