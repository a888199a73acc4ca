// Ctrl-C in a program that handles it. Python's handler only takes a note, to act on when the call in progress returns.
#pragma once

namespace belay::os {

// If the program has a handler for SIGINT at this moment, `action` follows it from then on, on a thread of its own.
// The action is the same in every call.
void followInterrupts(void (*action)()) noexcept;

}  // namespace belay::os
