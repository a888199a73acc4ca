#pragma once

#include <vector>
#include "machine/finding.h"
#include "machine/region.h"

namespace belay::machine {

// Which allocation of each queue buffer is the current one, by Owner::slot - 1. It outlives the queues.
struct Leases {
    struct Entry {
        const void* record = nullptr;  // the front end's
        uint16_t current = 0;          // advances when it is freed
        CallSite freedAt = 0;
        Space space = Space::UB;
        Span bytes = {};
        // By `handouts`: when its bytes were last handed out, and when it was last freed.
        uint64_t given = 0;
        uint64_t freed = 0;
    };
    std::vector<Entry> entries;
    uint64_t handouts = 0;

    // The bytes have gone to a buffer outside any queue.
    void noteHandout(Space space, Span bytes);
    // For a tensor that has been freed: whether any of its bytes have gone to another since.
    bool hasSuccessor(const Operand& freed) const;
};

}  // namespace belay::machine
