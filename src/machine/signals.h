// What the handlers of crashes and of the alarm share.
#pragma once

#include <csignal>
#include <span>

#include "machine/finding.h"

namespace belay::machine {

using SignalHandler = void (*)(int signal, siginfo_t* info, void* context);

// The signal stays unblocked in the handler, which may leave by a jump.
void installHandler(int signal, SignalHandler handler, int flags);
// Gives a signal that is not Belay's to whatever handled it before.
void passOn(int signal, siginfo_t* info, void* context);

// The rest is safe in a handler, and takes its context.

uintptr_t programCounterOf(const void* context);
uintptr_t stackPointerOf(const void* context);
std::span<const uint64_t> generalRegistersOf(const void* context);
bool isFaultOfWrite(const void* context);
// Makes each instruction end with SIGTRAP, or no longer. False where a program cannot.
bool setStepping(void* context, bool on);
// Undoes a call whose target has not run an instruction yet.
void returnToCaller(void* context);

// The interrupted instruction and the calls that led to it.
class Trace {
public:
    Trace() = default;
    explicit Trace(CallSite innermost) : frames_{innermost}, count_(1) {}

    // Adds the callers of the instruction at which the signal arrived.
    void unwind(const void* context);

    std::span<const CallSite> frames() const { return {frames_, count_}; }
    bool isWhole() const { return isWhole_; }

private:
    static constexpr int kMaxFrames = 48;

    CallSite frames_[kMaxFrames];
    size_t count_ = 0;
    bool isWhole_ = false;
};

}  // namespace belay::machine
