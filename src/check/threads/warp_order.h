// Happens-before among the threads of a block, from one barrier to the next.
//
// Lanes of a warp are ordered by what they do in step. Warps are ordered by a fence and a signal on one side, and a
// look at that signal on the other.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "check/threads/run.h"

namespace belay::check {

inline constexpr uint32_t kMostWarps = device::kMostThreads / kWarpSize;

// For each warp, the time before which its accesses are known.
using WarpClock = std::array<ThreadTime, kMostWarps>;

class WarpOrder {
public:
    struct Moment {
        uint32_t thread;
        ThreadTime time;
    };

    ThreadTime now() const { return now_; }

    void step(uint32_t warp, uint32_t lanes);
    // Returns what it covers.
    const WarpClock& fence(uint32_t warp);
    // Addresses in UB and in global memory never coincide.
    void release(uint32_t warp, uint64_t address);
    void acquire(uint32_t warp, uint64_t address);
    // At a barrier.
    void clear();

    // A signal comes before whatever it sets going, though it follows its fence.
    bool isOrdered(Moment earlier, bool isSignal, Moment later) const;

private:
    using Shared = std::shared_ptr<const WarpClock>;

    struct Warp {
        std::vector<std::pair<ThreadTime, uint32_t>> steps;
        std::vector<std::pair<ThreadTime, Shared>> learned;
        std::vector<ThreadTime> fences;
        Shared fenced;
    };

    Warp& warpAt(uint32_t warp);

    ThreadTime now_ = 0;
    std::vector<Warp> warps_;
    std::unordered_map<uint64_t, Shared> signals_;
};

}  // namespace belay::check
