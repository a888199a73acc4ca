// Locks between the pipes of one core. They are granted in program order, so all that a lock has to do is to make its
// pipe wait for the unlocks that were issued before it.
#pragma once

#include "isa/control.h"

namespace belay::isa {

inline constexpr uint32_t kMutexIds = 32;

// Core state: what the program itself has done with the mutexes.
struct MutexUse {
    struct Holder {
        const char* api = nullptr;  // null while the mutex is free
        CallSite site = 0;
        Pipe pipe = Pipe::S;
        bool blocks = true;
    };

    Holder holders[kMutexIds];
    uint32_t allocated = 0;  // one bit for each ID
    bool everLocked = false;
};

// Takes the lowest free IDs out of those that AllocMutexID gives, as far as they last.
void reserveMutexIds(Core& core, uint32_t count);
void freeMutexIds(Core& core);

// Locks from kMutexIds up belong to the buffers of queues.
// All that the pipe has been given comes before whatever follows a later `acquire` on another.
void release(Core& core, uint32_t lock, Pipe pipe);
void acquire(Core& core, uint32_t lock, Pipe pipe);

}  // namespace belay::isa
