// What a debugger reads from the process. Belay has no debug information, so python/belay_gdb knows these layouts.
#pragma once

#include <ucontext.h>

#include "machine/core.h"

namespace belay::machine {

// Whether BELAY_DEBUGGER is set.
bool isDebugged();

// Stays on the list that starts at belayFirstCore while it lives.
class DebuggedCore {
public:
    explicit DebuggedCore(const Core& core);
    DebuggedCore(const DebuggedCore&) = delete;
    DebuggedCore& operator=(const DebuggedCore&) = delete;
    ~DebuggedCore();

    void noteRunning();
    void noteSuspended(const std::vector<Site>& waits);
    void noteEnded() { record_.state = State::Ended; }
    // For getcontext, before the core leaves its thread.
    ucontext_t* registers() { return &registers_; }

private:
    enum class State : uint64_t { NotStarted, Running, Suspended, Ended };  // NOLINT(performance-enum-size): a word

    struct Record {
        Record* next;
        const char* name;
        const char* kernel;
        uint64_t block;
        uint64_t blocks;
        State state;
        int64_t thread;
        const char* waits;
        const void* registers;
        uint64_t bases[kSpaceCount];
        uint64_t capacities[kSpaceCount];
    };

    Record record_;
    std::string name_;
    std::string waits_;
    ucontext_t registers_ = {};
};

// Calls belayOnFinding, once for each kind and place.
void showToDebugger(const Finding& finding);

}  // namespace belay::machine
