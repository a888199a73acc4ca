// HBM and L2, which all cores share. Requests must come in the order of their times.
#pragma once

#include <deque>
#include <queue>
#include <unordered_map>

#include "chip/timing.h"
#include "timing/tape.h"

namespace belay::timing {

// Which lines L2 holds: those used since it last took in its own size. It is empty when a launch starts.
class L2Cache {
public:
    explicit L2Cache(uint64_t bytes) : capacity_(static_cast<uint32_t>(bytes / chip::kL2LineBytes)) {}

    // All of these count lines.
    struct Outcome {
        uint64_t requests = 0;
        uint64_t misses = 0;
    };
    void touch(const Transfer& transfer, Outcome& outcome);
    // The lines of the oldest write that no longer fits, or 0.
    uint64_t evict();
    uint64_t distinctLines() const { return distinct_; }

private:
    static constexpr uint64_t kPageLines = 1024;
    // Twice the value of `filled_` at the line's last use, plus 1 if it has been written; 0 if never used.
    using Page = std::array<uint32_t, kPageLines>;

    Page& pageOf(uint64_t line);

    uint32_t capacity_;
    uint32_t filled_ = 1;
    uint64_t distinct_ = 0;
    std::unordered_map<uint64_t, Page> pages_;
    std::array<std::pair<uint64_t, Page*>, 1024> recentPages_ = {};
    std::deque<std::pair<uint32_t, uint32_t>> written_;  // when, and how many lines
};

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
    explicit MemorySystem(const chip::Soc& soc, uint32_t sharers = 1);

    struct Service {
        double free;  // when the copy engine can start on the next instruction
        double done;
    };
    // Serves the instruction whose transfers start at `next`, and moves that past them. `cycles` is what the engine
    // alone would take.
    Service serve(const Chunks<Transfer>& transfers, size_t& next, double start, double cycles);

    Traffic traffic() const;

private:
    bool joinsAnotherCore(const Transfer& transfer, size_t ordinal);
    double writeBackCycles(uint64_t lines) const;

    const chip::MemoryTiming& timing_;
    double hbmRate_;
    double l2Rate_;
    L2Cache cache_;
    SharedChannel reads_;
    SharedChannel writes_;
    SharedChannel sameLine_;
    std::array<std::pair<uint64_t, size_t>, 1024> uncachedReads_ = {};  // address and ordinal
    Traffic traffic_;
};

}  // namespace belay::timing
