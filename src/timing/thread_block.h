// The time of one block of SIMT threads. The lanes of a warp share each instruction, so their accesses merge or
// conflict.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "machine/thread_event.h"
#include "timing/costs.h"
#include "timing/tape.h"

namespace belay::timing {

class ThreadBlockCost {
public:
    void follow(std::span<const machine::ThreadEvent> events);

    // So far.
    double cycles() const { return cost_.cycles + std::max(issue_, accesses_); }
    // Of the first access.
    machine::CallSite site() const { return site_; }

    // At the end, each once.
    Cost finish();
    // With the addresses of the host.
    std::vector<Transfer> takeTransfers(bool written);

private:
    struct WarpAccess {
        uint32_t lanes = 0;
        uint64_t addresses[machine::kWarpSize];
    };
    // The accesses of the present warp at one place in the program. A lane's n-th belongs with every other's n-th.
    struct Source {
        machine::ThreadEvent first = {};
        uint32_t counts[machine::kWarpSize] = {};
        std::vector<WarpAccess> accesses;
    };
    struct Sectors {
        std::vector<machine::Span> spans;
        size_t limit = 0;

        void add(uint64_t sector);
        void merge();
    };

    void add(const machine::ThreadEvent& access);
    void endWarp();
    void costInUb(const machine::ThreadEvent& kind, WarpAccess& access);
    void costInGlobal(const machine::ThreadEvent& kind, WarpAccess& access);
    void endPhase();

    Cost cost_;
    machine::CallSite site_ = 0;
    uint32_t warp_ = 0;
    std::vector<Source> sources_;
    size_t usedSources_ = 0;
    // Since the last barrier.
    double issue_ = 0;
    double accesses_ = 0;
    uint32_t waits_[device::kMostThreads / machine::kWarpSize] = {};  // for global memory, by warp
    std::unordered_map<uint64_t, double> atomics_;                    // by sector
    std::map<uint64_t, double> allAtomics_;
    Sectors sectors_[2];
};

}  // namespace belay::timing
