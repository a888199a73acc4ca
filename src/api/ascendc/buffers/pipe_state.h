// The memory and event IDs of the TPipe that is open on a core, for queues and for library routines.
#pragma once

#include <optional>

#include "api/entry.h"
#include "belay/ascendc/buffer_records.h"
#include "machine/leases.h"

namespace belay::api {

struct OpenPipe {
    device::PipeState* state = nullptr;
    void* object = nullptr;
    std::optional<device::PipeState> fallback;
    uint8_t* workspace = nullptr;
    CallSite openedAt = 0;
};

// Without an open TPipe, a core has one of its own that hands out everything from the start.
device::PipeState& fallbackPipeOf(Core& core);

[[gnu::always_inline]] inline device::PipeState& pipeStateOf(Core& core) {
    device::PipeState* const open = core.state<OpenPipe>().state;
    return open != nullptr ? *open : fallbackPipeOf(core);
}

// The next free bytes of an on-chip buffer, rounded up to 32. Faults if they do not fit.
device::Owner takeBuffer(Core& core, Space space, uint64_t bytes);

// One bit for each ID that is reserved.
[[gnu::always_inline]] inline uint8_t& eventsInUse(Core& core, AscendC::HardEvent event) {
    core.requireRange("event", static_cast<int>(event), 0, static_cast<int>(AscendC::HardEvent::MAX) - 1);
    return pipeStateOf(core).eventsInUse[static_cast<int>(event)];
}

[[noreturn]] void refuseAnotherEvent(Core& core, AscendC::HardEvent event);

inline int8_t lowestFreeId(Core& core, AscendC::HardEvent event, uint8_t inUse) {
    if (inUse == UINT8_MAX) refuseAnotherEvent(core, event);
    return static_cast<int8_t>(std::countr_one(inUse));
}

[[gnu::always_inline]] inline int8_t reserveEventId(Core& core, AscendC::HardEvent event) {
    uint8_t& inUse = eventsInUse(core, event);
    const int8_t id = lowestFreeId(core, event, inUse);
    inUse |= 1U << id;
    return id;
}

[[gnu::always_inline]] inline void releaseEventId(Core& core, AscendC::HardEvent event, int8_t id) {
    core.requireRange("id", id, 0, kFlagIds - 1);
    eventsInUse(core, event) &= ~(1U << id);
}

// Gives a queue's buffer its memory and its first state.
void prepareRecord(Core& core, const device::QueueKind& kind, AscendC::TBufType& record, device::Owner owner);
// Waits for the flag that the buffer's last FreeTensor set, if nothing has yet.
void consumeFreeFlag(Core& core, AscendC::TBufType& record);

RaceAdvice adviseOnQueueRace(Core& core, const device::Owner& owner, Pipe earlier, Pipe later);

}  // namespace belay::api
