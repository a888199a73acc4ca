// Findings about what the program has given back, or never does.
#pragma once

#include <fmt/core.h>

#include "runtime/errors.h"

namespace belay::runtime {

// The call that ended the life of a handle or block.
struct Ending {
    const char* api = nullptr;  // null if it is not known
    machine::CallSite site = 0;

    static Ending now() { return {Call::current().api, Call::current().site}; }
};

// Refuses the current call, which was given something that is gone. Programs seldom look at the code, so the checker
// reports it too. `ender` is the call that is meant to end such a thing.
[[noreturn]] void refuseDead(aclError code, const std::string& problem, const Ending& ending, const char* ender);

// Refuses the current call with a warning, for a refusal that leaves work undone.
[[noreturn]] void refuseAloud(aclError code, const std::string& problem, std::string fix);

// At exit.
void reportLeaks();

}  // namespace belay::runtime
