// Filling lanes with one value, or with their indices.
#pragma once

#include "isa/vector/lanewise.h"

namespace belay::isa {

inline constexpr Operation kFill{"vector_dup", CostClass::Simple, Flow::Lanewise, executeLanewise};

// With `byBlocks`, each block after the first is the one before plus its length.
void issueIndices(Core& core, const Operand& dst, const Lanes& lanes, Strides strides, uint64_t first, bool byBlocks);

}  // namespace belay::isa
