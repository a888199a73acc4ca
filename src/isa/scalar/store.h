#pragma once

#include "belay/ascendc/operand.h"
#include "isa/control.h"

namespace belay::isa {

// Checks an access by the scalar unit, and returns where the caller is to make it.
void* accessByScalarUnit(Core& core, const char* name, const Operand& operand, uint64_t bytes,
                         device::ScalarAccess access);
// A write to global memory that the machine makes itself, so that the checker sees the value.
void storeByScalarUnit(Core& core, const char* name, const Operand& operand, const void* value, uint64_t bytes);

}  // namespace belay::isa
