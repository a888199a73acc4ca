// The scalar unit's write-back cache of global memory. Values are never cached here; the model only says when the
// chip's cache would lose a write or miss one.
#pragma once

#include <list>

#include "check/race_detector.h"
#include "check/unflushed_stores.h"
#include "machine/instruction.h"

namespace belay::check {

class ScalarCache {
public:
    ScalarCache(uint32_t bytes, const Ordering& ordering, RaceDetector& races, UnflushedStores::OfCore& unflushed,
                Findings& findings)
        : capacity_(bytes / machine::kCacheLineBytes),
          ordering_(ordering),
          races_(races),
          unflushed_(unflushed),
          findings_(findings) {}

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

private:
    struct Line {
        RemoteClock::Pointer remoteAtLoad;
        bool polled = false;
        RemoteClock::Pointer remoteAtStore = {};
        // One bit for each byte: stored by the scalar unit; changed in memory since the load.
        uint64_t dirty = 0;
        uint64_t stale = 0;
        Stamp store = {};
        Stamp staleBy = {};
    };
    using Lines = std::map<uint64_t, Line>;

    void checkDirectAccess(const Region& region, Span hull, const Stamp& stamp);
    void evict(Lines::iterator line, bool requested);
    void report(const Stamp& later, Stamp earlier, Use earlierUse, uint64_t line, uint64_t bytes);

    size_t capacity_;
    const Ordering& ordering_;
    RaceDetector& races_;
    UnflushedStores::OfCore& unflushed_;
    Findings& findings_;
    Lines lines_;
    std::optional<machine::CacheFlush> lastFlush_;  // until the next line is loaded
    std::list<uint64_t> loadOrder_;                 // unlike a deque, free while it is empty
};

}  // namespace belay::check
