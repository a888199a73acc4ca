// The memory and event IDs of the TPipe that is open on a core, for queues and for library routines.
#pragma once

#include "belay/ascendc/buffer_records.h"
#include "machine/core.h"

namespace belay::machine {

// Without an open TPipe, a core has one of its own that hands out everything from the start.
device::PipeState& pipeStateOf(Core& core);

// The next free bytes of an on-chip buffer, rounded up to 32. Faults if they do not fit.
device::Owner takeBuffer(Core& core, Space space, uint64_t bytes);

// The lowest ID that is not reserved, which this reserves. Faults if there is none.
int8_t reserveEventId(Core& core, AscendC::HardEvent event);
void releaseEventId(Core& core, AscendC::HardEvent event, int8_t id);

// Gives a queue's buffer its memory and its first state.
void prepareRecord(Core& core, const device::QueueKind& kind, AscendC::TBufType& record, device::Owner owner);
// Waits for the flag that the buffer's last FreeTensor set, if nothing has yet.
void consumeFreeFlag(Core& core, AscendC::TBufType& record);

// Which allocation of each queue buffer is the current one, by Owner::slot - 1. It outlives the queues.
struct Leases {
    struct Entry {
        const AscendC::TBufType* record = nullptr;
        uint16_t current = 0;  // advances at FreeTensor
        CallSite freedAt = 0;
    };
    std::vector<Entry> entries;
};

}  // namespace belay::machine
