// Conflicts between the operands of a vector instruction in the banks of UB.
#pragma once

#include "chip/timing.h"
#include "machine/instruction.h"

namespace belay::timing {

// The cycles of UB's ports that one repeat takes, and what it would take with well-placed operands.
struct PortCycles {
    double actual;
    double best;
};

// Where each bank group serves one read and one write a cycle.
PortCycles singlePortCycles(const machine::Instruction& instruction, uint64_t repeats, const chip::Timing& timing);
// Where each serves two reads, or a read and a write, so that every access takes its turn.
PortCycles sharedPortCycles(const machine::Instruction& instruction, const chip::Timing& timing);

}  // namespace belay::timing
