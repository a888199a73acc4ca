// HBM and L2, which all cores share. Requests must come in the order of their times.
#pragma once

#include <queue>
#include <unordered_map>

#include "timing/l2_cache.h"

namespace belay::timing {

// Whether the rows start off the boundaries that the chip prefers.
bool isMisaligned(const Transfer& transfer, const chip::MemoryTiming& timing);

// Bandwidth that is shared fairly: a short request is not held up for all of the long ones before it.
class SharedChannel {
public:
    // When a request that would take `cycles` alone is served.
    double serve(double start, double cycles);

private:
    double free_ = 0;
    std::priority_queue<double, std::vector<double>, std::greater<>> ends_;  // of the requests in progress
};

class MemorySystem {
public:
    // With `sharers` above 1 it is what one of so many busy cores gets.
    MemorySystem(const chip::Soc& soc, double clockMhz, L2Cache& cache, uint32_t sharers = 1);

    struct Service {
        double free;  // when the copy engine can start on the next instruction
        double done;
    };
    // Serves the instruction whose transfers start at `next`, and moves that past them. `cycles` is what its
    // other side takes.
    Service serve(const Chunks<Transfer>& transfers, size_t& next, double start, double cycles);

    Traffic traffic() const;

private:
    struct Demand {
        L2Cache::Outcome lines;
        uint64_t bytes = 0;
        double engineCycles = 0;
        double linesFreeAt = 0;  // of other cores' atomics, and then of its own
    };

    void add(const Transfer& transfer, double start, Demand& demand);
    double engineCyclesOf(const Transfer& transfer) const;
    bool joinsAnotherCore(const Transfer& transfer, size_t ordinal);
    double writeBackCycles(uint64_t lines) const;

    const chip::MemoryTiming& timing_;
    double hbmRate_;
    double l2Rate_;
    double hbmLatency_;
    L2Cache& cache_;
    std::unordered_map<uint64_t, double> heldUntil_;  // by the address of atomics
    SharedChannel reads_;
    SharedChannel writes_;
    SharedChannel sameLine_;
    std::array<std::pair<uint64_t, size_t>, 1024> uncachedReads_ = {};  // address and ordinal
    Traffic traffic_;
};

}  // namespace belay::timing
