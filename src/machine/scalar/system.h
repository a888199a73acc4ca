#pragma once

#include "machine/core.h"

namespace belay::machine {

// Core state. Without the timing model execution takes no time, so the counter starts at 0 and only reading it moves
// it on, by a microsecond: runs repeat exactly and a loop that waits for it ends.
struct SystemCounter {
    uint64_t ticks = 0;
};

inline uint64_t readSystemCounter(Core& core) {
    std::optional<uint64_t> cycle;
    core.forEachObserver([&](CoreObserver& observer) { cycle = cycle ? cycle : observer.cycle(); });
    uint64_t& ticks = core.state<SystemCounter>().ticks;
    const uint32_t rate = core.arch().systemCounterMhz;
    return ticks = cycle ? *cycle * rate / core.launch().soc->clockMhz : ticks + rate;
}

}  // namespace belay::machine
