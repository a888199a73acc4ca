// The scalar unit's write-back cache of global memory. Values are never cached here; the model only says when the
// chip's cache would lose a write or miss one.
#pragma once

#include <deque>

#include "check/race_detector.h"
#include "machine/scalar/cache.h"

namespace belay::check {

class ScalarCache {
public:
    ScalarCache(uint32_t bytes, const Ordering& ordering, RaceDetector& races, Findings& findings)
        : capacity_(bytes / machine::kCacheLineBytes), ordering_(ordering), races_(races), findings_(findings) {}

    // Returns what was known of other cores when the line was loaded.
    RemoteClock::Pointer scalarAccess(Span bytes, const Stamp& stamp);
    // An access of this core that goes past the cache.
    void directAccess(const Region& region, Span hull, const Stamp& stamp) {
        if (!lines_.empty()) checkDirectAccess(region, hull, stamp);
    }
    // Write back and forget.
    void flushLine(uint64_t address);
    void flushAll();

private:
    struct Line {
        RemoteClock::Pointer remoteAtLoad;
        RemoteClock::Pointer remoteAtStore = {};
        // One bit for each byte: stored by the scalar unit; changed in memory since the load.
        uint64_t dirty = 0;
        uint64_t stale = 0;
        Stamp store = {};
        Stamp staleBy = {};
    };
    using Lines = std::map<uint64_t, Line>;

    void checkDirectAccess(const Region& region, Span hull, const Stamp& stamp);
    void flush(Lines::iterator line);
    void report(const Stamp& later, Stamp earlier, Use earlierUse, uint64_t line, uint64_t bytes);

    size_t capacity_;
    const Ordering& ordering_;
    RaceDetector& races_;
    Findings& findings_;
    Lines lines_;
    std::deque<uint64_t> loadOrder_;
};

}  // namespace belay::check
