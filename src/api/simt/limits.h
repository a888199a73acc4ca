#pragma once

#include "api/entry.h"
#include "machine/thread_event.h"

namespace belay::api {

// The rest of UB is reserved, or is the threads' cache of global memory.
inline uint64_t ubBytesBesideThreads(const Core& core) {
    constexpr uint64_t kLeastCacheBytes = 32 << 10;
    return std::max(core.launch().kernel.usableUbBytes, core.arch().ubReported) - kLeastCacheBytes;
}

inline uint64_t declaredUbBytes(const Core& core) {
    return core.launch().kernel.staticUbBytes + std::min<uint64_t>(core.launch().dynamicUbBytes, UINT32_MAX);
}

}  // namespace belay::api
