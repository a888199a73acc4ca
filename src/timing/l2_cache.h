// Which lines L2 holds: those used since it last took in its own size.
#pragma once

#include <deque>
#include <unordered_map>

#include "chip/timing.h"
#include "timing/tape.h"

namespace belay::timing {

class L2Cache {
public:
    // With `sharers` above 1 it is what one of so many busy cores gets.
    explicit L2Cache(const chip::Soc& soc, uint32_t sharers = 1);

    void beginLaunch();
    // As if the kernel worked in pieces that fit: a line that it has used once stays.
    void keepAll() { keepsAll_ = true; }

    // All of these count lines.
    struct Outcome {
        uint64_t requests = 0;
        uint64_t misses = 0;
    };
    void touch(const Transfer& transfer, Outcome& outcome);
    // The lines of the oldest write that no longer fits, or 0.
    uint64_t evict();
    // In this launch.
    uint64_t distinctLines() const { return distinct_; }

private:
    static constexpr uint64_t kPageLines = 1024;
    struct Page {
        // Twice the value of `filled_` at the line's last use, plus 1 if it has been written; 0 if never used.
        std::array<uint32_t, kPageLines> stamps;
        uint64_t launch;  // the last to use it
    };

    Page& pageOf(uint64_t line);

    uint32_t capacity_;
    uint32_t filled_ = 1;
    uint32_t filledAtLaunch_ = 1;
    uint64_t launch_ = 0;
    uint64_t distinct_ = 0;
    bool keepsAll_ = false;
    std::unordered_map<uint64_t, Page> pages_;
    std::array<std::pair<uint64_t, Page*>, 1024> recentPages_ = {};  // valid within a launch, and so not in a copy
    std::deque<std::pair<uint32_t, uint32_t>> written_;              // when, and how many lines
};

}  // namespace belay::timing
