// The refusals that the element-wise families share.
#pragma once

#include "machine/vector/lanes.h"

namespace belay::machine {

[[noreturn]] void refuseTypes(Core& core, ElementType dst, ElementType src);
// For a type that only the form with a count takes.
void requireCountForm(Core& core, const LaneChoice& lanes, ElementType type);
void requireScalarInTensor(Core& core);

}  // namespace belay::machine
