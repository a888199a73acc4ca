// What work and host calls have done to each allocation, for as long as some later work may not know of it.
//
// Work is added as it runs, so of two ordered pieces the first is here before the second, and of two unordered ones
// whichever comes last finds the other.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "check/findings.h"
#include "check/sparse_bytes.h"
#include "check/timeline.h"

namespace belay::check {

// A launch, an operator, a copy or a fill on a stream, or something that the host does at once.
struct Deed {
    std::shared_ptr<const Timeline> timeline;
    uint64_t task;
    uint64_t issuedAt;  // greater for what the program asked for later
    const char* api;
    const char* kernel;  // null unless it is a launch
    std::vector<CallSite> frames;
    bool frees = false;
};

// Some bytes that were used in one way. The stamp's site is 0 unless a kernel has used them.
struct Touch {
    Stamp stamp;
    SparseBytes bytes;
};

// All that a deed does to one allocation. Most are never compared, so their bytes are worked out on demand.
struct Footprint {
    machine::Allocation allocation;
    bool writes;
    std::function<std::vector<Touch>()> touches;

    static Footprint of(const machine::Allocation& allocation, Use use, std::function<void(SparseBytes&)> fill);
};

struct StreamRace {
    struct Side {
        Deed deed;
        Stamp stamp;
    };

    Side later;  // in the program's order
    Side earlier;
    machine::Allocation allocation;
    Overlap overlap;
};

class StreamHistory {
public:
    // Whether all work that is yet to run, and the host, know that the task has finished.
    using IsPast = std::function<bool(const Timeline&, uint64_t task)>;

    // Returns one race for each call that the deed has any with.
    std::vector<StreamRace> add(const Deed& deed, const Viewpoint& viewpoint, std::vector<Footprint> footprints);
    void forgetPast(const IsPast& isPast);
    void forget(uint64_t allocationId) { byAllocation_.erase(allocationId); }
    void clear() { byAllocation_.clear(); }

private:
    struct Visit {
        Deed deed;
        bool writes;
        std::function<std::vector<Touch>()> pending;
        std::vector<Touch> known = {};

        std::vector<Touch>& touches();
    };
    // A timeline, and a call of the program.
    using Caller = std::pair<uint64_t, std::vector<CallSite>>;
    // The visits of one caller, oldest first.
    struct Trail {
        std::vector<Visit> visits;
        size_t thinnedAt = 2;

        void append(Visit visit);
        void thin();
    };

    static void compare(Visit& ours, Visit& theirs, const machine::Allocation& allocation,
                        std::optional<StreamRace>& race);

    std::map<uint64_t, std::map<Caller, Trail>> byAllocation_;
};

}  // namespace belay::check
