// The work of each call on registers, and its own refusals. The table says which call uses which.
#pragma once

#include "belay/ascendc/vector_call.h"
#include "isa/register/lanes.h"

namespace belay::isa::runs {

// arithmetic.cpp
void lanewise(device::VectorOp op, const RegisterCall& call, Core& core);
void bitwise(const RegisterCall& call, Core& core);
void logarithm(const RegisterCall& call, Core& core);
void fusedMultiplyAdd(const RegisterCall& call, Core& core);
void absoluteDifference(const RegisterCall& call, Core& core);
void longProduct(const RegisterCall& call, Core& core);
void addWithCarry(const RegisterCall& call, Core& core);
void compare(const RegisterCall& call, Core& core);
void checkTruncate(const RegisterCall& call, Core& core);
void checkAbs(const RegisterCall& call, Core& core);
KernelMode modeOf(ElementType dst, ElementType src, Core& core);

// convert.cpp
void cast(const RegisterCall& call, Core& core);
void exponentialOfDifference(const RegisterCall& call, Core& core);
void scaleToHalf(const RegisterCall& call, Core& core);
void checkConversion(const RegisterCall& call, Core& core);

// rearrange.cpp
void select(const RegisterCall& call, Core& core);
void move(const RegisterCall& call, Core& core);
void duplicate(const RegisterCall& call, Core& core);
void arange(const RegisterCall& call, Core& core);
void interleave(const RegisterCall& call, Core& core);
void deinterleave(const RegisterCall& call, Core& core);
void pack(const RegisterCall& call, Core& core);
void unpack(const RegisterCall& call, Core& core);
void squeeze(const RegisterCall& call, Core& core);
void unsqueeze(const RegisterCall& call, Core& core);
void permute(const RegisterCall& call, Core& core);
void checkShuffle(const RegisterCall& call, Core& core);
void checkResize(const RegisterCall& call, Core& core);

// reduce.cpp
void reduce(const RegisterCall& call, Core& core);
void histogram(const RegisterCall& call, Core& core);
void checkReduction(const RegisterCall& call, Core& core);

// masks.cpp
void createMask(const RegisterCall& call, Core& core);
void updateMask(const RegisterCall& call, Core& core);
void maskFromBits(const RegisterCall& call, Core& core);
void maskLogic(const RegisterCall& call, Core& core);
void maskShuffle(const RegisterCall& call, Core& core);
// Bit i of `bits` becomes all `stride` bits of lane i.
Mask repeatBits(const void* bits, uint32_t stride);
// The lowest bit of each lane, packed together from bit 0.
Mask packBits(const Mask& mask, uint32_t stride);

}  // namespace belay::isa::runs
