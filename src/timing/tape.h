// What one core issued, reduced to what its timing depends on.
#pragma once

#include <memory>

#include "machine/pipe.h"
#include "timing/profile.h"

namespace belay::timing {

// Grows without moving what it holds.
template <typename T>
class Chunks {
public:
    size_t size() const { return size_; }
    T& operator[](size_t index) { return (*chunks_[index / kLength])[index % kLength]; }
    const T& operator[](size_t index) const { return (*chunks_[index / kLength])[index % kLength]; }
    T& append(const T& value) {
        if (size_ % kLength == 0) [[unlikely]]
            addChunk();
        return (*this)[size_++] = value;
    }

private:
    // Small, since a launch may have 65535 blocks of a few instructions.
    static constexpr size_t kLength = 1024 / sizeof(T);
    using Chunk = std::array<T, kLength>;

    [[gnu::noinline]] void addChunk() { chunks_.push_back(std::make_unique_for_overwrite<Chunk>()); }

    std::vector<std::unique_ptr<Chunk>> chunks_;
    size_t size_ = 0;
};

// All zeros is work of the scalar unit.
struct Op {
    enum class Kind : uint8_t { Work, Transfer, SetFlag, WaitFlag, Barrier, Publish, Receive };

    static constexpr double kLeadsInCycle = 4;
    static constexpr double kLongestLead = 1000;

    Kind kind;
    Pipe pipe : 4;
    bool afterBarrier : 1;
    bool flips : 1;  // it hands L0C over by unit flag
    // Of work, the latency from the end of `cycles` to its result. Of a set or a wait, an index into Tape::flags.
    uint16_t detail;
    float cycles;  // for which it holds its pipe
    uint32_t call : 20;
    uint32_t lead : 12;  // what the scalar unit spends before it
    // From 1: the signal of Publish and Receive, or the flip that an Mmad or a Fixpipe follows.
    uint32_t link;
};
static_assert(sizeof(Op) == 16, "a launch may have tens of millions");

// The side of a copy that is in global memory: rows of `run` bytes.
struct Transfer {
    enum class Mover : uint8_t { Copy, CopyToNz, Fixpipe, Threads, Scalar };

    uint64_t address;
    int64_t stride = 0;
    uint32_t run;
    uint32_t rows = 1;
    float holds = 0;  // the cycles for which its atomics keep other cores from its line
    Mover mover;
    bool writes : 1 = false;
    bool isAtomic : 1 = false;
    bool bypassesL2 : 1 = false;
    bool toL1 : 1 = false;
    bool continues : 1 = false;  // the next one belongs to the same instruction

    uint64_t bytes() const { return uint64_t{run} * rows; }
    bool isAlignedTo(uint64_t boundary) const {
        return ((address | static_cast<uint64_t>(rows > 1 ? stride : 0)) & (boundary - 1)) == 0;
    }
};

struct Tape {
    device::CoreKind kind;
    device::CorePlace place;
    Chunks<Op> ops = {};
    // For each pipe, in the order of its Transfer ops.
    Chunks<Transfer> transfers[kPipeCount] = {};
    std::vector<Call> calls = {};
    std::vector<uint32_t> callNumbers = {};  // in the profile
    std::vector<Buffer> buffers = {};        // of the first block only
    std::vector<machine::Flag> flags = {};
    uint64_t bytes[kPipeCount] = {};
    double cubeOperations = 0;
    double cubeCycles = 0;
    double vectorOperations = 0;
    double vectorCycles = 0;
    bool emulates = false;
    bool runsThreads = false;
};

// In block order.
using Tapes = std::vector<std::unique_ptr<Tape>>;

}  // namespace belay::timing
