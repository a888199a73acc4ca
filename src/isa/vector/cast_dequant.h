// The conversions that scale by the DEQSCALE register.
#pragma once

#include "isa/vector/lanewise.h"

namespace belay::isa {

uint64_t packDeqScale(float scale, int16_t offset, bool isSigned);

void issueQuantize(Core& core, const Lanes& lanes, const Strides* strides, const Operand& dst, const Operand& src,
                   bool scalePerLane, bool secondHalf);

void addDequantizeReluKernel(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars);

void scaledSumKernel(void* dst, const void* src0, const void* src1, size_t count, const uint64_t* scalars);

inline constexpr Operation kAddDequantizeRelu{"vadddeqrelu", CostClass::Simple, Flow::Lanewise, executeLanewise};

}  // namespace belay::isa
