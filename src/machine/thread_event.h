// What the threads of a block do, as observers see it.
#pragma once

#include <string>

#include "belay/space.h"
#include "belay/thread_block.h"
#include "machine/finding.h"

namespace belay::machine {

using device::kWarpSize;

// What findings call a thread's own loads and stores.
inline constexpr const char* kThreadCode = "SIMT code";

struct ThreadEvent {
    enum class Kind : uint8_t {
        // Accesses.
        Read,
        Poll,  // a read that is meant to meet other threads' writes
        Write,
        Signal,  // a write that is meant to meet their polls
        Atomic,
        Swap,  // an atomic that exchanges
        // The thread picks up what was handed on at `address`, or hands on there what its warp has fenced.
        Acquire,
        Release,
        BlockFence,
        Fence,
        InStep,   // the lanes in `value` have come to one place together
        Work,     // the warp has run `value` instructions
        Barrier,  // for all threads
        Stuck,    // they have waited in vain for so long that the launch may never end
    };

    uint64_t address;
    uint64_t value;  // the first eight bytes that a read or an atomic found, or those of a write that has no more
    CallSite site;
    uint32_t bytes;
    uint16_t thread;
    bool changes;   // the write may differ from what was there
    bool isRecord;  // the access may cover padding
    bool isUsed;    // the result of the atomic
    Kind kind;
    Space space;

    bool isAccess() const { return kind <= Kind::Swap; }
};

// At most UINT32_MAX.
uint64_t countOf(const dim3& size);
// "thread 5", or "thread (5, 1, 0)" in a block of more than one dimension.
std::string threadName(uint32_t rank, const dim3& blockSize);
std::string blockName(uint32_t rank, const dim3& grid);

}  // namespace belay::machine
