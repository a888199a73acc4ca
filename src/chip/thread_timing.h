// How fast a core runs SIMT threads, in cycles. The figures are dav-3510's, fitted to the vendor's samples.
#pragma once

#include "chip/timing.h"

namespace belay::chip {

struct ThreadTiming {
    Figure start;        // of a block
    Figure instruction;  // of one warp
    Figure barrier;
    Figure latency;         // of a load from global memory, through the data cache
    Figure access;          // of a warp to global memory
    Figure request;         // for each sector that it touches
    Figure conflict;        // for each further word that it wants of one subbank
    Figure atomicInUb;      // for each lane
    Figure atomicInGlobal;  // for each lane that comes to one sector
    Figure atomicInGlobalWithResult;
};

extern const ThreadTiming kThreadTiming;

inline constexpr uint32_t kSectorBytes = 128;
// In bytes. A wider access is several.
inline constexpr uint32_t kWidestThreadAccess = 8;
inline constexpr uint32_t kSubbankBytes = 8;
inline constexpr uint32_t kSubbanks = 32;

}  // namespace belay::chip
