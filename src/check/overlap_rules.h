// Operands of one instruction that share bytes with each other, or with themselves.
#pragma once

#include "check/findings.h"

namespace belay::check {

// For a vector instruction. It reads a repeat and then writes it, but may begin the next one before that.
void checkInPlace(machine::Core& core, const machine::Instruction& instruction, const Span* hulls, Findings& findings);
// For an instruction whose writes have no order among themselves.
void checkWritesOnce(machine::Core& core, const machine::Instruction& instruction, Findings& findings);

}  // namespace belay::check
