// The scalar unit's write-back cache of global memory. Values are never cached here; the model only says when the
// chip's cache would lose a write or miss one.
#pragma once

#include "check/cache_lines.h"
#include "check/race_detector.h"
#include "check/unflushed_stores.h"
#include "machine/instruction.h"

namespace belay::check {

class ScalarCache {
public:
    ScalarCache(uint32_t bytes, const Ordering& ordering, RaceDetector& races, UnflushedStores::OfCore& unflushed,
                Findings& findings)
        : ordering_(ordering),
          races_(races),
          unflushed_(unflushed),
          findings_(findings),
          lines_(bytes / machine::kCacheLineBytes) {}

    // Returns what was known of other cores when the line was loaded, and sets the stamp's `handshake`.
    RemoteClock::Pointer scalarAccess(Span bytes, Stamp& stamp);
    // An access of this core that goes past the cache.
    void directAccess(const Region& region, Span hull, const Stamp& stamp) {
        if (!lines_.empty()) checkDirectAccess(region, hull, stamp);
    }
    // The program's own flush. Returns the lines that were dirty.
    std::vector<uint64_t> flush(const machine::CacheFlush& request);
    // The compiler's, when the kernel returns.
    void flushAtEnd();
    // Reports the stores that are lost. `site` is that of the call, or 0 for the kernel's end.
    void discard(CallSite site);

private:
    struct Line {
        RemoteClock::Pointer remoteAtLoad = {};
        bool polled = false;
        RemoteClock::Pointer remoteAtStore = {};
        // One bit for each byte: stored by the scalar unit; changed in memory since the load.
        uint64_t dirty = 0;
        uint64_t stale = 0;
        Stamp store = {};
        Stamp staleBy = {};
    };

    void checkDirectAccess(const Region& region, Span hull, const Stamp& stamp);
    Line& load(uint64_t address);
    void evict(uint64_t address, bool requested);
    void report(const Stamp& later, Stamp earlier, Use earlierUse, uint64_t line, uint64_t bytes);

    const Ordering& ordering_;
    RaceDetector& races_;
    UnflushedStores::OfCore& unflushed_;
    Findings& findings_;
    CacheLines<Line> lines_;
    std::optional<machine::CacheFlush> lastFlush_;  // until the next line is loaded
};

}  // namespace belay::check
