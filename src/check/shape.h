// A region that outlives its instruction, and who accessed it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "check/clock.h"
#include "machine/finding.h"
#include "machine/region.h"

namespace belay::check {

using machine::Region;
using machine::Span;

// How an access takes part in conflicts.
enum class Use : uint8_t {
    Read,
    Write,
    Atomic,
    DirtyBytes,  // written by the scalar unit and not yet flushed from its cache
    DirtyLine,   // the whole line that such a flush writes back
};
inline constexpr size_t kUseCount = 5;

constexpr bool conflict(Use a, Use b) {
    if (a == Use::DirtyBytes || b == Use::DirtyBytes) return a == Use::Read || b == Use::Read;
    if (a == Use::DirtyLine || b == Use::DirtyLine) return a != Use::Read && b != Use::Read;
    return a != b || a == Use::Write;
}

struct Stamp {
    Epoch epoch;
    machine::CallSite site;
    const char* api;
    CoreId core;
    Lane lane;
    Use use;
    bool unitFlag;
    bool orderedOnPipe;
    // One side of polling through the cache: a read of a line that was just dropped, or a write that was flushed.
    bool handshake = false;

    bool operator==(const Stamp&) const = default;
};

// The bytes that two accesses share.
struct Overlap {
    Span span = {~uint64_t{0}, 0};
    uint64_t bytes = 0;

    void add(uint64_t begin, uint64_t end) {
        span = {std::min(span.begin, begin), std::max(span.end, end)};
        bytes += end - begin;
    }
};

inline Span hullOf(const Region& region) {
    return region.isOneRun() ? Span{region.address, region.address + region.run} : region.hull();
}

bool sameLayout(const Region& a, const Region& b);

inline bool sameBytes(const Region& a, const Region& b) {
    return a.address == b.address && a.run == b.run && ((a.isOneRun() && b.isOneRun()) || sameLayout(a, b));
}

Overlap overlapOf(const Region& a, const Region& b);

// A region of one run, with no owner.
Region runAt(Space space, uint64_t address, uint64_t bytes);

class Shape {
public:
    Shape(const Region& region, Span hull);

    const Region& region() const { return region_; }
    Span hull() const { return hull_; }
    // Only for a shape of one run.
    void extend(uint64_t bytes) {
        region_.run += bytes;
        hull_.end += bytes;
    }

private:
    Span hull_;
    Region region_;
    std::shared_ptr<const std::vector<uint32_t>> offsets_;
};

}  // namespace belay::check
