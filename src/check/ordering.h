// Happens-before for the pipes of one core.
#pragma once

#include <deque>

#include "check/clock.h"
#include "machine/pipe.h"

namespace belay::check {

class Ordering {
public:
    explicit Ordering(CoreId core) : core_(core) {}

    // What the scalar unit knows at issue passes to the instruction, even if it runs much later.
    void queue(Pipe pipe);
    // Brings the pipe's clock up to the start of its next instruction.
    [[gnu::always_inline]] Clock& start(Pipe pipe, bool wasQueued) {
        Clock& clock = clocks_[laneOf(pipe)];
        if (wasQueued) [[unlikely]]
            return startQueued(pipe);
        if (seenVersion_[laneOf(pipe)] != scalarVersion_) {
            seenVersion_[laneOf(pipe)] = scalarVersion_;
            clock.join(clocks_[kScalarLane]);
        }
        clock.finished[kScalarLane] = ++issued_;
        return clock;
    }
    Epoch nextEpoch(Pipe pipe) { return ++started_[laneOf(pipe)]; }
    Epoch scalarEpoch() const { return issued_ + 1; }
    // Whatever is published from now on comes after all scalar accesses from this epoch to the present.
    Epoch scalarBatch() const { return scalarBatch_; }
    Epoch startedOn(Lane lane) const { return started_[lane]; }
    const Clock& scalarClock() const { return clocks_[kScalarLane]; }

    // Each of these follows `start` on the pipe that it runs on.
    // Returns a number for the flag. They count from 0 in the order of first use.
    size_t setFlag(machine::Flag flag);
    void waitFlag(machine::Flag flag);
    void barrier(Pipe pipe);
    void barrierOnAll();
    void unlock(Pipe pipe, Clock& token) const { addFinished(token, pipe); }
    void lock(Pipe pipe, const Clock& token);
    RemoteClock::Pointer publish(Pipe pipe);
    void receive(Pipe pipe, const RemoteClock::Pointer& remote);

private:
    Clock& startQueued(Pipe pipe);
    // What is known once everything that the pipe has started has finished.
    void addFinished(Clock& clock, Pipe pipe) const;
    Clock& tokenOf(machine::Flag flag);

    CoreId core_;
    Epoch issued_ = 0;
    Epoch scalarBatch_ = 1;
    Epochs started_ = {};
    Clock clocks_[machine::kPipeCount];
    // Advances when the scalar unit learns something, so that pipes join its clock only then.
    uint64_t scalarVersion_ = 0;
    uint64_t seenVersion_[machine::kPipeCount] = {};
    // What each flag carries, made on first use.
    uint16_t tokenNumbers_[machine::kPipeCount][machine::kPipeCount][machine::kFlagSlots] = {};
    std::vector<Clock> tokens_;
    std::unique_ptr<std::array<std::deque<Clock>, machine::kPipeCount>> queued_;
};

}  // namespace belay::check
