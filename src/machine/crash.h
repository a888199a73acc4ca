// Turns a signal raised by a kernel's own scalar code into a fault of its core.
#pragma once

#include <cstdint>

#include "machine/finding.h"

namespace belay::machine {

class Core;

struct Crash {
    static constexpr int kMaxFrames = 24;

    int signal;
    uint64_t address;
    int frameCount;
    CallSite frames[kMaxFrames];
};

// Called by each thread before it runs cores. Signals in host code go on to whatever handled them before.
void catchKernelCrashes();

Finding describe(const Crash& crash, Core& core);

}  // namespace belay::machine
