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

    // What the scalar unit spends before it.
    enum class Issue : uint8_t { Nothing, Plain, MatmulStep };

    Kind kind;
    Pipe pipe : 4;
    Issue issue : 2;
    bool afterBarrier : 1;
    bool flips : 1;  // it hands L0C over by unit flag
    // Of work, the latency from the end of `cycles` to its result. Of a set or a wait, an index into Tape::flags.
    uint16_t detail;
    float cycles;  // for which it holds its pipe
    uint32_t call;
    // From 1: the signal of Publish and Receive, or the flip that an Mmad or a Fixpipe follows.
    uint32_t link;
};
static_assert(sizeof(Op) == 16, "a launch may have tens of millions");

// The side of a copy that is in global memory: rows of `run` bytes.
struct Transfer {
    uint64_t address;
    int64_t stride;
    uint32_t run;
    uint32_t rows;
    bool writes;
    bool bypassesL2;
    bool misaligned;
    bool toL1;
    bool continues;  // the next one belongs to the same instruction
};

struct Tape {
    device::CoreKind kind;
    device::CorePlace place;
    Chunks<Op> ops = {};
    // For each pipe, in the order of its Transfer ops.
    Chunks<Transfer> transfers[kPipeCount] = {};
    std::vector<Call> calls = {};
    std::vector<machine::Flag> flags = {};
    uint64_t bytes[kPipeCount] = {};
    double cubeOperations = 0;
    double cubeCycles = 0;
    double vectorOperations = 0;
    double vectorCycles = 0;
    bool polls = false;
    bool emulates = false;
};

}  // namespace belay::timing
