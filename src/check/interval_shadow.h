// The latest access to each byte, for one lane and use. Its size follows the memory touched, not the number of
// accesses.
//
// Most accesses meet no other, so they stay in a log as they came, behind a bitmap that says so quickly. They are cut
// into runs only when one does.
#pragma once

#include <functional>
#include <optional>

#include "check/sparse_bytes.h"
#include "check/stamp_map.h"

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
    // Adds the bytes of each access to the set that its stamp leads to.
    void sortInto(const std::function<SparseBytes&(const Stamp&)>& setOf) const;

    static constexpr Epoch kNeverKnown = ~Epoch{0};

private:
    static constexpr size_t kFirstLogLimit = 4096;

    // Many small accesses with one stamp, as of a scalar loop.
    struct Crowd {
        Stamp stamp;
        SparseBytes bytes;
    };

    bool logMayTouch(const Region& region, Span hull);
    void shortenLog();
    void gatherCrowds();
    SparseBytes& crowdOf(const Stamp& stamp);
    void settle();

    std::vector<std::pair<Shape, Stamp>> log_;
    size_t logLimit_ = kFirstLogLimit;
    std::optional<SparseBytes> inLog_;  // from the first question to a long log
    StampMap settled_;
    std::vector<Crowd> crowds_;  // oldest first
    StampMap oldCrowds_;
    Span hull_ = {~uint64_t{0}, 0};
    Epoch newest_ = 0;
};

}  // namespace belay::check
