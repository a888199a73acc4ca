// What observers need to model the scalar unit's write-back cache. Execution has none: every access reaches memory.
#pragma once

#include "machine/instruction.h"

namespace belay::machine {

inline constexpr uint64_t kCacheLineBytes = 64;

// The parameters of kCacheFlush, which runs on Pipe::S and has no regions. It writes back dirty lines and drops them.
struct CacheFlush {
    uint64_t line;  // the address of its first byte
    Space space;    // Global or UB
    bool entire;    // every line of the space, whatever `line` is
};

extern const Operation kCacheFlush;
// One element of global memory, read, written or updated past the cache on Pipe::S. Always Instruction::signals.
extern const Operation kUncachedAccess;
// The one atomic whose result does not depend on what it finds.
bool isExchange(const Instruction& instruction);

}  // namespace belay::machine
