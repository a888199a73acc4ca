// The latest access to each byte, for one lane and use. Its size follows the memory touched, not the number of
// accesses.
#pragma once

#include <functional>
#include <map>

#include "check/shape.h"

namespace belay::check {

class IntervalShadow {
public:
    using Visitor = std::function<void(const Stamp&, const Overlap&)>;

    // In order of epoch.
    void add(const Shape& shape, const Stamp& stamp);
    // Takes everything from a shadow whose epochs will never be known to anyone.
    void absorb(IntervalShadow& other);

    Epoch newest() const { return newest_; }
    bool mayOverlap(Span hull) const { return hull_.overlaps(hull); }
    // Calls `visit` once for each core and call site whose accesses after `known` share bytes with the region.
    void forEachOverlap(const Region& region, Span hull, Epoch known, const Visitor& visit);

    static constexpr Epoch kNeverKnown = ~Epoch{0};

private:
    struct Interval {
        uint64_t end;
        Stamp stamp;
    };
    using Intervals = std::map<uint64_t, Interval>;

    void settle();
    void assign(uint64_t begin, uint64_t end, const Stamp& stamp);
    Intervals::iterator firstEndingAfter(uint64_t address);

    // Most accesses are never asked about, such as reads of an input, so they are cut into runs only on demand.
    std::vector<std::pair<Shape, Stamp>> unsettled_;
    Intervals intervals_;
    Span hull_ = {~uint64_t{0}, 0};
    Epoch newest_ = 0;
};

}  // namespace belay::check
