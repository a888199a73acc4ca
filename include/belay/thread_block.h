// What SIMT code shares with the library while a block of threads runs. The compiler knows this layout.
#pragma once

#include <cstdint>

#include "belay/dim3.h"
#include "belay/inline.h"

namespace belay::device {

inline constexpr uint32_t kWarpSize = 32;
inline constexpr uint32_t kMostThreads = 2048;
inline constexpr uint32_t kUsualMostThreads = 1024;

// Where a thread can stand while others run.
enum class StopKind : uint8_t {
    Turn,      // the end of a pass through a loop
    Spin,      // the same, in a loop that waits for memory to change
    Converge,  // before what the lanes of a warp do in step
    Exchange,  // a vote, a shuffle or a reduction
    Barrier,
};

// A stop has a place in the order of the program and a kind. Of the lanes of a warp, those at the lowest go first.
inline constexpr int kStopKindBits = 3;
inline constexpr uint32_t kAtBarrier = 1U << 31;
inline constexpr uint32_t kEnded = ~0U;

struct Thread {
    dim3 index;
    uint32_t rank;
    void* frame;  // while it stands at a stop; it starts with the function that goes on from there
    uint32_t stop;
    uint32_t work;  // the instructions that it has run, until the library takes the count
};

// The pointers through which one size of access needs no call into the library.
struct Window {
    uint64_t begin = (uint64_t{1} << 63) + 1;  // a multiple of 32, unless it is closed
    uint64_t last = 0;                         // the offset of the last access
    uint64_t toHost = 0;
};

// For each size from 1 to 32 bytes that is a power of two.
inline constexpr uint32_t kWindowsOfSize = 64;
inline constexpr uint32_t kWindowCount = 6 * kWindowsOfSize;

// An offset in UB could be taken for any other kind of pointer, so it has windows of its own.
constexpr uint16_t windowOf(uint32_t sizeBits, bool isOffsetInUb, uint64_t number) {
    constexpr uint32_t kOfKind = kWindowsOfSize / 2;
    return static_cast<uint16_t>(sizeBits * kWindowsOfSize + (isOffsetInUb ? kOfKind : 0) + number % kOfKind);
}

struct ThreadBlock {
    Thread* running;
    Thread* first;
    Thread* end;
    dim3 index;
    dim3 size;
    dim3 grid;
    // The last is always closed.
    Window windows[kWindowCount + 1];
};

BELAY_ON_DEVICE extern __thread ThreadBlock* threadBlock;

// How a thread's access takes part in races.
enum class ThreadUse : uint8_t {
    Read,
    VolatileRead,
    Poll,  // a read that is meant to meet other threads' writes
    Write,
    VolatileWrite,
    Atomic,
    Swap,  // an atomic that exchanges, with or without comparing
};

// All about an access that is the same each time.
struct AccessForm {
    uint16_t window;
    ThreadUse use;
    uint8_t space : 4;  // a PointerSpace
    uint8_t alignmentBits : 3;
    bool isRecord : 1;  // it may have padding
};

enum class AtomicOp : uint8_t { Add, Sub, Exch, Max, Min, Inc, Dec, Cas, And, Or, Xor };

struct AtomicForm {
    AtomicOp op;
    uint8_t type;  // an ElementType
    uint8_t lanes;
    uint8_t space;
};

enum class WarpOp : uint8_t { Ballot, ActiveMask, Shuffle, ShuffleUp, ShuffleDown, ShuffleXor, Add, Max, Min };

}  // namespace belay::device

extern "C" {

// The compiler puts the most threads of a SIMT function in the low half, and the bytes of its stack in the high one.
BELAY_ON_DEVICE uint64_t belayLimitsOf(const void* function);
// The compiler makes this a stop, and passes on the call.
BELAY_ON_DEVICE void belayStop(belay::device::StopKind kind, const char* api);
// The compiler sets `isUsed` if the result is. In scalar code it is the scalar unit's atomic.
BELAY_ON_DEVICE uint64_t belayAtomic(const void* pointer, belay::device::AtomicForm form, uint64_t value,
                                     uint64_t compared, uint32_t isUsed);

// What the compiler makes SIMT code call where the source has no call.

// Checks an access, and returns the host's address to make it at. `value` is that of a store of up to eight bytes.
void* belayThreadAccess(uint64_t pointer, uint64_t bytes, uint32_t form, uint64_t value);
void belayThreadStands(uint32_t stop, const char* api);
void* belayThreadFrame(uint64_t bytes, uint64_t alignment);
// Around a function that may call itself.
void belayThreadGrowsStack(int64_t bytes);
[[noreturn]] void belayThreadOverrunsVariable(int64_t offset, uint64_t bytes, uint64_t size);

}  // extern "C"
