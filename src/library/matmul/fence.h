// The flags between the pipes that a product keeps busy. Their IDs come from the core's TPipe, as a queue's do.
#pragma once

#include "api/ascendc/buffers/pipe_state.h"
#include "api/ascendc/events.h"

namespace belay::matmul {

using AscendC::HardEvent;

// Keeps a buffer from being written again before it has been read.
class Fence {
public:
    explicit Fence(HardEvent event) : event_(event) {}

    // After the last reader.
    void raise(machine::Core& core) {
        pass(core);
        id_ = api::reserveEventId(core, event_);
        isa::setFlag(core, api::flagOf(core, event_, id_));
    }
    // Before the next writer.
    void pass(machine::Core& core) {
        if (id_ < 0) return;
        isa::waitFlag(core, api::flagOf(core, event_, id_));
        api::releaseEventId(core, event_, id_);
        id_ = -1;
    }

private:
    HardEvent event_;
    int8_t id_ = -1;
};

// What the event's second pipe does from here on follows what its first has been given so far.
inline void order(machine::Core& core, HardEvent event) {
    Fence fence(event);
    fence.raise(core);
    fence.pass(core);
}

}  // namespace belay::matmul
