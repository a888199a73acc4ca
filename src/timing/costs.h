// What one instruction costs on its own pipe, with nothing in its way.
#pragma once

#include "chip/timing.h"
#include "machine/instruction.h"

namespace belay::timing {

struct Cost {
    double cycles = 0;  // for which it holds the pipe; the memory system may add to them
    double latency = 0;
    double conflictCycles = 0;
    uint64_t bytes = 0;
    double operations = 0;
    double leastCycles = 0;  // that the operations need
    bool emulated = false;
};

// For Role::Work on any pipe but S.
Cost costOf(const machine::Instruction& instruction, const chip::VectorRate& rate, const chip::Timing& timing);

}  // namespace belay::timing
