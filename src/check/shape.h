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

constexpr Use useOf(machine::Access access) {
    return access == machine::Access::Read ? Use::Read : access == machine::Access::Atomic ? Use::Atomic : Use::Write;
}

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
    // One side of polling through the cache: a read of a line that was just dropped, or a write that was flushed. From
    // a SIMT thread, a write that signals or an atomic that exchanges.
    bool handshake = false;
    // A SIMT thread's rank is `threadAtZero` plus the address over 2^threadShift, modulo the most threads.
    uint8_t threadShift = kNoThread;
    uint16_t threadAtZero = 0;

    static constexpr uint8_t kOneThread = 63;
    static constexpr uint8_t kNoThread = 64;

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

// For regions of one run.
inline bool isSameRun(const Region& a, const Region& b) { return a.address == b.address && a.run == b.run; }

Overlap overlapOf(const Region& a, const Region& b);

// A region of one run, with no owner.
Region runAt(Space space, uint64_t address, uint64_t bytes);

// Most regions are one run, which their hull says all about.
class Shape {
public:
    explicit Shape(Span run) : hull_(run) {}
    Shape(const Region& region, Span hull) : hull_(hull), layout_(region.isOneRun() ? nullptr : keep(region)) {}

    Span hull() const { return hull_; }
    bool isOneRun() const { return !layout_; }
    Region region() const {
        return layout_ ? layout_->region : runAt(Space::Global, hull_.begin, hull_.end - hull_.begin);
    }

    bool isRun(Span run) const { return run.begin == hull_.begin && run.end == hull_.end && !layout_; }
    bool matches(const Region& region, Span hull) const {
        if (hull.begin != hull_.begin || hull.end != hull_.end) return false;
        return layout_ ? sameLayout(layout_->region, region) : region.isOneRun();
    }
    // Grows a run by the one that follows it. False if the two are anything else.
    bool extend(bool otherIsOneRun, Span other) {
        if (layout_ || !otherIsOneRun || hull_.end != other.begin) return false;
        hull_.end = other.end;
        return true;
    }

    static bool sameLayout(const Region& a, const Region& b);

private:
    struct Layout {
        Region region;
        std::vector<uint32_t> offsets;
    };

    static std::shared_ptr<const Layout> keep(const Region& region);

    Span hull_;
    std::shared_ptr<const Layout> layout_;
};

}  // namespace belay::check
