// Flags and barriers between the pipes of one core.
#pragma once

#include "belay/ascendc/sync.h"
#include "machine/core.h"

namespace belay::machine {

// The parameters of instructions with Role::SetFlag and Role::WaitFlag.
struct Flag {
    Pipe source;
    Pipe destination;
    uint8_t id;

    bool operator==(const Flag&) const = default;
};

// IDs wrap to three bits, as on the chip.
Flag flagOf(AscendC::HardEvent event, int32_t id);
// Whether HardEvent has a name for the pair.
bool hasEvent(Pipe source, Pipe destination);
Pipe pipeOf(Core& core, pipe_t pipe);

// These do nothing on a core that lacks one of the pipes.
void setFlag(Core& core, Flag flag);
void waitFlag(Core& core, Flag flag);
void barrier(Core& core, Pipe pipe);

}  // namespace belay::machine
