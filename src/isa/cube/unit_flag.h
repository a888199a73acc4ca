// With unitFlag, Mmad and Fixpipe hand each fractal of L0C to one another through a bit, instead of through flags.
// Mmad waits until the bit is clear and Fixpipe until it is set; mode 3 then flips it, and mode 2 does not.
#pragma once

#include "isa/cube/common.h"

namespace belay::isa::cube {

// Sets the instruction's mode and issues it. Its operation has the two functions below as `ready` and `awaited`.
void issueWithUnitFlag(Core& core, Instruction& instruction, uint8_t unitFlag);
bool unitFlagsAllow(const Instruction& instruction, Core& core);
std::string awaitedUnitFlags(const Instruction& instruction, Core& core);

// The last step of executing an Mmad or a Fixpipe.
void passUnitFlags(const Instruction& instruction, Core& core);
void issueUnitFlagReset(Core& core);

void checkUnitFlagsAtEnd(Core& core);

}  // namespace belay::isa::cube
