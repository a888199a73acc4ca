#include "timing/core_replay.h"

#include <algorithm>
#include <utility>

namespace belay::timing {
namespace {

using Kind = Op::Kind;
using machine::indexOf;

// With unit flags, one instruction follows the other through L0C at the distance of a fractal or two.
constexpr double kUnitFlagLag = 16;
constexpr size_t kOpsAhead = 24;

constexpr size_t indexOf(Cause cause) { return static_cast<size_t>(cause); }

}  // namespace

CoreReplay::CoreReplay(const Tape& tape, const chip::Timing& timing, Surroundings& surroundings, uint32_t index,
                       double start, Timeline timeline)
    : tape_(tape),
      timing_(timing.scalar),
      surroundings_(surroundings),
      index_(index),
      timeline_(timeline),
      queueDepth_(static_cast<size_t>(timing.scalar.queueDepth.value)) {
    for (Lane& lane : lanes_) lane.free = lane.done = lane.shownUntil = start;
}

double CoreReplay::end() const {
    double last = 0;
    for (const Lane& lane : lanes_) last = std::max({last, lane.free, lane.done});
    return last;
}

void CoreReplay::advance() {
    callTimes_.resize(tape_.calls.size());
    flags_.resize(tape_.flags.size());
    for (bool moved = true; moved;) {
        moved = false;
        for (; !issuedAll() && issue(tape_.ops[nextOp_]); ++nextOp_) {
            issueSpent_ = false;
            // Cores take turns, so the hardware's prefetcher sees too many streams.
            __builtin_prefetch(&tape_.ops[std::min(nextOp_ + kOpsAhead, tape_.ops.size() - 1)]);
        }
        for (uint32_t pipes = waitingPipes_ & ~stalledPipes_; pipes != 0; pipes &= pipes - 1)
            moved |= runQueue(std::countr_zero(pipes));
    }
}

bool CoreReplay::issue(const Op& op) {
    Lane& scalar = laneOf(Pipe::S);
    if (!issueSpent_ && op.issue != Op::Issue::Nothing) {
        issueSpent_ = true;
        const double cycles = timing_.issue + (op.issue == Op::Issue::MatmulStep ? timing_.matmulStep.value : 0);
        scalar.done = scalar.free += cycles;
        scalar.use.busy += cycles;
    }
    if (op.pipe == Pipe::S) return run(op, scalar.free);
    if (op.pipe == Pipe::All) return drainAll(op);

    Lane& lane = laneOf(op.pipe);
    if (lane.queue.size() + lane.starts.size() >= queueDepth_) {
        if (lane.starts.empty() && leniency_ == 0) return false;
        if (!lane.starts.empty()) {
            wait(op, Pipe::S, scalar.free, lane.starts.front(), indexOf(Cause::FullQueue));
            lane.starts.pop();
        }
    }
    if (!lane.queue.empty() || !run(op, scalar.free)) {
        lane.queue.push({&op, scalar.free});
        waitingPipes_ |= bitOf(op.pipe);
    }
    return true;
}

bool CoreReplay::drainAll(const Op& op) {
    if (waitingPipes_ != 0) return false;
    if (op.kind == Kind::Receive) {
        Op onScalar = op;
        onScalar.pipe = Pipe::S;
        return run(onScalar, scalarTime());
    }
    if (op.kind == Kind::Publish) {
        surroundings_.fire(op.link, {end(), index_, Pipe::S});
    } else {
        wait(op, Pipe::S, scalarTime(), end(), indexOf(Cause::Barrier));
    }
    return true;
}

bool CoreReplay::runQueue(size_t pipe) {
    Lane& lane = lanes_[pipe];
    const size_t before = lane.queue.size();
    while (!lane.queue.empty() && !lane.requestedAt && run(*lane.queue.front().op, lane.queue.front().time)) {
        leaveQueue(pipe);
    }
    return lane.queue.size() != before;
}

void CoreReplay::leaveQueue(size_t pipe) {
    lanes_[pipe].queue.pop();
    if (lanes_[pipe].queue.empty()) waitingPipes_ &= ~(1U << pipe);
}

// False if the op has to wait for something whose time is not known yet.
bool CoreReplay::run(const Op& op, double issued) {
    Lane& lane = laneOf(op.pipe);
    const double start =
        std::max(issued, op.afterBarrier || op.kind == Kind::Barrier ? std::max(lane.free, lane.done) : lane.free);
    switch (op.kind) {
        case Kind::Work:
        case Kind::Transfer:
            return runWork(op, start);
        case Kind::SetFlag:
            flags_[op.detail].push(std::max(start, lane.done));
            stalledPipes_ &= ~bitOf(tape_.flags[op.detail].destination);
            break;
        case Kind::WaitFlag: {
            Fifo<double>& sets = flags_[op.detail];
            if (sets.empty() && leniency_ < 2) {
                stalledPipes_ |= bitOf(op.pipe);
                return false;
            }
            if (sets.empty()) break;
            const Pipe source = tape_.flags[op.detail].source;
            const double arrives = sets.front() + timing_.flagLatency;
            if (arrives > start) showArrow({sets.front(), index_, source}, op.pipe, arrives);
            wait(op, op.pipe, start, arrives, indexOf(source));
            sets.pop();
            break;
        }
        case Kind::Barrier:
            break;
        case Kind::Publish:
            if (op.link != 0) surroundings_.fire(op.link, {std::max(start, lane.done), index_, op.pipe});
            break;
        case Kind::Receive: {
            const std::optional<Arrow::End> source = surroundings_.arrival(op.link, index_);
            if (!source && leniency_ < 2) return false;
            if (!source) break;
            // A mutex passes between the pipes of one core.
            const bool own = source->core == index_;
            const double arrives = source->time + (own ? timing_.flagLatency : timing_.crossCoreLatency);
            if (arrives > start) showArrow(*source, op.pipe, arrives);
            wait(op, op.pipe, start, arrives, own ? indexOf(source->pipe) : indexOf(Cause::OtherCore));
            break;
        }
    }
    lane.free = std::max(lane.free, start);
    if (op.pipe != Pipe::S) lane.starts.push(lane.free);
    return true;
}

bool CoreReplay::runWork(const Op& op, double start) {
    double earliestEnd = 0;
    if (op.link != 0) {
        const bool known = op.link < flips_.size() && flips_[op.link];
        if (!known && leniency_ < 2) return false;
        if (known) {
            const Interval other = *flips_[op.link];
            wait(op, op.pipe, start, other.start + kUnitFlagLag, indexOf(op.pipe == Pipe::M ? Pipe::FIX : Pipe::M));
            start = std::max(start, other.start + kUnitFlagLag);
            earliestEnd = other.end + kUnitFlagLag;
        }
    }
    Lane& lane = laneOf(op.pipe);
    const double free = std::max(start + op.cycles, earliestEnd);
    if (op.kind == Kind::Work) {
        finishWork(op, start, free, free + op.detail);
        return true;
    }
    lane.requestedAt = start;
    stalledPipes_ |= bitOf(op.pipe);
    lane.requestedCycles = free - start;
    surroundings_.request(index_, op.pipe, start);
    return false;
}

void CoreReplay::serve(Pipe pipe, MemorySystem& memory) {
    Lane& lane = laneOf(pipe);
    const double start = *std::exchange(lane.requestedAt, std::nullopt);
    const auto [free, done] =
        memory.serve(tape_.transfers[indexOf(pipe)], lane.nextTransfer, start, lane.requestedCycles);
    finishWork(*lane.queue.front().op, start, free, done);
    leaveQueue(indexOf(pipe));
    stalledPipes_ &= ~bitOf(pipe);
}

void CoreReplay::finishWork(const Op& op, double start, double free, double done) {
    Lane& lane = laneOf(op.pipe);
    const double added = std::max(0.0, done - std::max(start, lane.done));
    lane.use.busy += added;
    ++lane.use.instructions;
    // The recorder has shared out the scalar unit's own work among its calls.
    if (op.pipe != Pipe::S) {
        callTimes_[op.call].busy += added;
        lane.starts.push(start);
    }
    lane.free = free;
    lane.done = std::max(lane.done, done);
    if (op.flips) {
        const uint32_t number = flipNumber(op.pipe, lane.flips++);
        if (number >= flips_.size()) flips_.resize(number + 1);
        flips_[number] = {start, free};
    }
    if (timeline_.profile != nullptr) show(op, op.pipe, {start, done}, false);
}

void CoreReplay::wait(const Op& op, Pipe pipe, double from, double until, size_t cause) {
    if (until <= from) return;
    Lane& lane = laneOf(pipe);
    lane.free = std::max(lane.free, until);
    // A pipe that is still finishing earlier work is busy, not waiting.
    const double idle = until - std::max(from, lane.done);
    if (idle <= 0) return;
    lane.use.waits[cause] += idle;
    if (cause == indexOf(Cause::FullQueue)) return;
    callTimes_[op.call].waited += idle;
    if (timeline_.profile != nullptr) show(op, pipe, {until - idle, until}, true);
}

// Slices of one pipe never overlap: an instruction's starts where the one before it has finished.
void CoreReplay::show(const Op& op, Pipe pipe, Interval interval, bool waits) {
    if (timeline_.left == 0) {
        ++timeline_.profile->slicesLeftOut;
        return;
    }
    --timeline_.left;
    double& shownUntil = laneOf(pipe).shownUntil;
    const double start = std::max(interval.start, shownUntil);
    shownUntil = std::max(interval.end, start);
    timeline_.profile->slices.push_back({start, shownUntil, index_, op.call, pipe, waits});
}

void CoreReplay::showArrow(const Arrow::End& from, Pipe pipe, double time) const {
    if (timeline_.left != 0) timeline_.profile->arrows.push_back({from, {time, index_, pipe}});
}

}  // namespace belay::timing
