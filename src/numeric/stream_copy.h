// A copy for data that passes through the cache once, and that keeps memory busy with what comes next.
#pragma once

#include <cstddef>
#include <cstdint>

namespace belay::numeric {

inline constexpr size_t kCacheLineBytes = 64;

struct StreamPlan {
    static constexpr size_t kMaxFetches = 4;

    // For every `linesPerFetch` lines copied, one more line at each of these is fetched. They need not be readable.
    const std::byte* fetches[kMaxFetches];
    uint8_t fetchCount = 0;
    uint8_t linesPerFetch = 1;
    // Write to memory without reading the destination's lines first.
    bool pastCache = false;
};

// Has the effect of memcpy, as other threads see it too.
void copyStreaming(std::byte* to, const std::byte* from, size_t bytes, const StreamPlan& plan);

}  // namespace belay::numeric
