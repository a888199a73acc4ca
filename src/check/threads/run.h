// Accesses of SIMT threads at one place in the program, evenly spaced in memory.
#pragma once

#include "machine/region.h"
#include "machine/thread_event.h"

namespace belay::check {

using machine::kWarpSize;
using machine::ThreadEvent;

// Counts what orders threads since the last barrier.
using ThreadTime = uint32_t;

// Each access writes to one, so it shares no cache line with another host thread's data.
struct alignas(64) ThreadRun {
    uint64_t address;
    machine::CallSite site;
    uint64_t digest;  // of the values written
    int32_t stride;
    uint32_t count;
    uint32_t bytes;
    uint32_t changing;  // the writes after this many have left memory as it was
    ThreadTime time;
    uint16_t thread;
    uint8_t threadStep;  // 1 if each access is the next thread's, and 0 if all are one's
    ThreadEvent::Kind kind;
    Space space;

    bool writes() const { return kind >= ThreadEvent::Kind::Write; }
    bool signals() const { return kind >= ThreadEvent::Kind::Signal; }
    uint64_t addressOf(uint32_t index) const { return address + int64_t{stride} * index; }
    uint32_t threadOf(uint32_t index) const { return thread + threadStep * index; }
    machine::Span hull() const {
        const uint64_t last = addressOf(count - 1);
        return {std::min(address, last), std::max(address, last) + bytes};
    }
    // It keeps the digest, and so matches only the same part of an equal run.
    ThreadRun part(uint32_t first, uint32_t length) const {
        ThreadRun part = *this;
        part.address = addressOf(first);
        part.thread = static_cast<uint16_t>(threadOf(first));
        part.count = length;
        return part;
    }
};

}  // namespace belay::check
