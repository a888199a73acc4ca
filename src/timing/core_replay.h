// Plays the tape of one core against the clock: the scalar unit issues, and each pipe works through its queue.
#pragma once

#include <optional>

#include "timing/critical_path.h"
#include "timing/memory_system.h"
#include "timing/tape.h"

namespace belay::timing {

// A queue of values that reuses its memory.
template <typename T>
class Fifo {
public:
    bool empty() const { return head_ == tail_; }
    size_t size() const { return tail_ - head_; }
    const T& front() const { return ring_[head_ & last_]; }
    void pop() { ++head_; }
    void push(const T& value) {
        if (size() == last_ + 1) [[unlikely]]
            grow();
        ring_[tail_++ & last_] = value;
    }

private:
    [[gnu::noinline]] void grow() {
        std::vector<T> larger(std::max<size_t>(2 * ring_.size(), 2));
        for (size_t i = head_; i != tail_; ++i) larger[i & (larger.size() - 1)] = ring_[i & last_];
        ring_ = std::move(larger);
        last_ = ring_.size() - 1;
    }

    std::vector<T> ring_;
    size_t last_ = ~size_t{0};  // the ring's size, a power of two, less one
    size_t head_ = 0;
    size_t tail_ = 0;
};

// What a core's replay needs from the launch around it.
class Surroundings {
public:
    virtual ~Surroundings() = default;
    // The pipe's next instruction goes to global memory at that time. CoreReplay::serve carries it out.
    virtual void request(uint32_t core, Pipe pipe, double time) = 0;
    virtual void fire(uint32_t signal, const Arrow::End& source) = 0;
    // Empty until the signal has fired, and then the core is advanced again.
    virtual std::optional<Arrow::End> arrival(uint32_t signal, uint32_t core) = 0;
};

// Where slices and arrows go, while there is room for `left` more slices, and the same for the steps of paths.
struct Timeline {
    Profile* profile = nullptr;
    size_t left = 0;
    CriticalPath* path = nullptr;
    size_t stepsLeft = 0;
};

class CoreReplay {
public:
    CoreReplay(const Tape& tape, const chip::Timing& timing, Surroundings& surroundings, uint32_t index, Moment start,
               Timeline timeline = {});

    // Goes as far as it can without the memory system and other cores.
    void advance();
    void serve(Pipe pipe, MemorySystem& memory);
    // For a replay that is stuck, though the kernel was not: first the queues lose their limit, then waits give up.
    void relax() {
        ++leniency_;
        stalledPipes_ = 0;
    }

    bool issuedAll() const { return nextOp_ == tape_.ops.size(); }
    bool finished() const { return issuedAll() && waitingPipes_ == 0; }
    double scalarTime() const { return lanes_[0].free.time; }
    Moment end() const;

    const PipeUse& useOf(size_t pipe) const { return lanes_[pipe].use; }
    struct CallTime {
        double busy = 0;
        double waited = 0;
        double lead = 0;
    };
    const std::vector<CallTime>& callTimes() const { return callTimes_; }

private:
    struct Issued {
        const Op* op;
        Moment time;
    };
    struct Interval {
        double start;
        double end;
    };
    struct Lane {
        Moment free;  // when it can start another instruction
        Moment done;  // when all that it has started is finished
        double shownUntil = 0;
        Fifo<Issued> queue;
        Fifo<Moment> starts;  // of the last instructions to leave the queue
        std::optional<Moment> requestedAt;
        double requestedCycles = 0;
        size_t nextTransfer = 0;
        uint32_t flips = 0;
        PipeUse use;
    };

    Lane& laneOf(Pipe pipe) { return lanes_[indexOf(pipe)]; }
    bool issue(const Op& op);
    bool drainAll(const Op& op);
    bool runQueue(size_t pipe);
    bool run(const Op& op, Moment issued);
    bool runWork(const Op& op, Moment start);
    void finishWork(const Op& op, Moment start, double free, double done);
    void wait(const Op& op, Pipe pipe, double from, Moment until, size_t cause);
    uint32_t stepFrom(const Moment& start, CriticalPath::Doing doing, const Op& op);
    void leaveQueue(size_t pipe);
    void show(const Op& op, Pipe pipe, Interval interval, bool waits);
    void showArrow(const Arrow::End& from, Pipe pipe, double time) const;

    const Tape& tape_;
    const chip::ScalarTiming& timing_;
    Surroundings& surroundings_;
    uint32_t index_;
    Timeline timeline_;
    size_t queueDepth_;
    size_t nextOp_ = 0;
    bool issueSpent_ = false;
    uint32_t waitingPipes_ = 0;
    uint32_t stalledPipes_ = 0;  // those of them that wait for a flag or for memory, and need not be tried
    int leniency_ = 0;
    uint32_t lastStep_ = 0;
    Lane lanes_[kPipeCount];
    std::vector<Fifo<Moment>> flags_;                              // when each set that has not been waited for fired
    std::vector<std::optional<std::pair<Moment, double>>> flips_;  // their starts and ends
    std::vector<CallTime> callTimes_;
};

// Ops that flip unit flags are numbered for each of the two pipes, from 1.
constexpr uint32_t flipNumber(Pipe pipe, uint32_t ordinal) { return 2 * ordinal + (pipe == Pipe::M ? 1 : 2); }

}  // namespace belay::timing
