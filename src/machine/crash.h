// Turns a signal raised by a kernel's own scalar code into a fault of its core.
#pragma once

#include <cstdint>

#include "machine/signals.h"

namespace belay::machine {

class Core;

struct Crash {
    enum class Cause : uint8_t { BadAccess, BadPointer, BadCall, StackOverflow, Division, Trap };

    Cause cause;
    uint64_t address;
    Trace trace;
};

// Called by each thread before it runs cores. Signals in host code go on to whatever handled them before.
void catchKernelCrashes();

// `handler` gets those first, and says whether the code can go on.
void catchHostSignals(bool (*handler)(const siginfo_t& info, void* context));
// False once the program has installed a handler of its own.
bool getsHostSignals();

// Called once the core has ended.
Finding concludeCrash(const Crash& crash, Core& core);

}  // namespace belay::machine
