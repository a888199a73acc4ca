// The vendor's names for pipes and flags.
#pragma once

#include "api/entry.h"
#include "belay/ascendc/sync.h"
#include "isa/sync/flags.h"

namespace belay::api {

static_assert(kEventPipes.size() == static_cast<size_t>(AscendC::HardEvent::MAX));

// IDs wrap to three bits, as on the chip.
[[gnu::always_inline]] inline Flag flagOf(Core& core, AscendC::HardEvent event, int32_t id) {
    const auto index = static_cast<size_t>(event);
    core.requireRange("event", static_cast<int64_t>(index), 0, kEventPipes.size() - 1);
    return {kEventPipes[index][0], kEventPipes[index][1], static_cast<uint8_t>(id & (kFlagIds - 1))};
}

Pipe pipeOf(Core& core, pipe_t pipe);

// Inside a Routine: sets a free flag and waits for it.
void orderPipes(Core& core, AscendC::HardEvent event);

}  // namespace belay::api
