#pragma once

#include "machine/core.h"

namespace belay::machine {

// Core state. Execution takes no time, so the counter starts at 0 and only reading it moves it on, by a microsecond:
// runs repeat exactly and a loop that waits for it ends.
struct SystemCounter {
    uint64_t ticks = 0;
};

inline uint64_t readSystemCounter(Core& core) {
    return core.state<SystemCounter>().ticks += core.arch().systemCounterMhz;
}

}  // namespace belay::machine
