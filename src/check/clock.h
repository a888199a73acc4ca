// What a pipe knows to have finished. Starting in order is not finishing in order, so a pipe does not know even its
// own earlier instructions until a barrier or a round trip of flags tells it.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "machine/pipe.h"

namespace belay::check {

using machine::Pipe;

// Counts the instructions of one pipe from 1. Scalar accesses between two instructions share one.
using Epoch = uint64_t;

// A lane is a pipe, except that the scalar unit has two: its reads are done when it issues the next instruction, but
// its writes only after a flag.
using Lane = uint8_t;
inline constexpr size_t kLaneCount = machine::kPipeCount + 1;
inline constexpr Lane kScalarLane = 0;
inline constexpr Lane kScalarWriteLane = machine::kPipeCount;

constexpr Lane laneOf(Pipe pipe) { return static_cast<Lane>(pipe); }
constexpr Pipe pipeOf(Lane lane) { return lane == kScalarWriteLane ? Pipe::S : static_cast<Pipe>(lane); }

using Epochs = std::array<Epoch, kLaneCount>;

inline void raiseTo(Epochs& epochs, const Epochs& other) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLaneCount; ++lane) epochs[lane] = std::max(epochs[lane], other[lane]);
}

// Unique within a launch. Cube cores are even, vector cores odd.
using CoreId = uint32_t;
// In a record that stands for the accesses of several cores.
inline constexpr CoreId kSomeCore = UINT32_MAX;

// What is known of other cores. It never changes once made, so pipes and flags share it.
class RemoteClock {
public:
    // Past this many cores a clock counts everything as finished, which keeps long chains of blocks linear.
    static constexpr size_t kMaxCores = 1024;

    using Pointer = std::shared_ptr<const RemoteClock>;

    static Pointer of(CoreId core, const Epochs& epochs);
    // Either may be null, which knows nothing.
    static Pointer join(const Pointer& a, const Pointer& b);
    static bool knows(const RemoteClock* clock, CoreId core, Lane lane, Epoch epoch);

    const Epochs* find(CoreId core) const;
    bool saturated() const { return saturated_; }

private:
    std::vector<std::pair<CoreId, Epochs>> cores_;  // sorted
    bool saturated_ = false;
};

struct Clock {
    Epochs finished = {};
    RemoteClock::Pointer remote;

    void join(const Clock& other) {
        raiseTo(finished, other.finished);
        if (other.remote != remote && other.remote) remote = RemoteClock::join(remote, other.remote);
    }
};

}  // namespace belay::check
