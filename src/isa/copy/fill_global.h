// Filling global memory. The chip stages the value in free UB; here that memory is left as it is.
#pragma once

#include "isa/control.h"

namespace belay::isa {

void issueGlobalFill(Core& core, const Operand& dst, uint64_t count, uint64_t bits, Span staged);

}  // namespace belay::isa
