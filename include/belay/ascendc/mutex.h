// dav-3510's locks between the pipes of one core.
#pragma once

#include "belay/ascendc/types.h"

namespace belay::device {

// A lock that does not block leaves the waiting to whoever locks next.
void lockMutex(const char* api, pipe_t pipe, int64_t id, bool blocks);
void unlockMutex(const char* api, pipe_t pipe, int64_t id, bool blocks);

uint8_t allocMutexId();
void releaseMutexId(uint8_t id);

}  // namespace belay::device

namespace AscendC {

using MutexID = uint8_t;

// The four IDs above this one exist too, but the vendor's library uses them.
inline constexpr MutexID MAX_MUTEXID = 27;

class Mutex {
public:
    template <pipe_t pipe>
    BELAY_INLINE static void Lock(MutexID id) {
        belay::device::lockMutex("Mutex::Lock", pipe, id, true);
    }
    template <pipe_t pipe>
    BELAY_INLINE static void Unlock(MutexID id) {
        belay::device::unlockMutex("Mutex::Unlock", pipe, id, true);
    }
};

BELAY_INLINE MutexID AllocMutexID() { return belay::device::allocMutexId(); }
BELAY_INLINE void ReleaseMutexID(MutexID id) { belay::device::releaseMutexId(id); }

}  // namespace AscendC
