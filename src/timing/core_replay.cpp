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
                       Moment start, Timeline timeline)
    : tape_(tape),
      timing_(timing.scalar),
      surroundings_(surroundings),
      index_(index),
      timeline_(timeline),
      queueDepth_(static_cast<size_t>(timing.scalar.queueDepth.value)) {
    for (Lane& lane : lanes_) lane.shownUntil = (lane.free = lane.done = start).time;
}

Moment CoreReplay::end() const {
    Moment last;
    for (const Lane& lane : lanes_) last = later(last, later(lane.done, lane.free));
    return last;
}

inline uint32_t CoreReplay::stepFrom(const Moment& start, CriticalPath::Doing doing, const Op& op) {
    if (timeline_.stepsLeft == 0) return lastStep_;
    if (--timeline_.stepsLeft == 0) doing = CriticalPath::Doing::Unknown;
    return lastStep_ = timeline_.path->add(start, doing, tape_.callNumbers[op.call]);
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
    if (scalar.requestedAt) return false;
    if (!issueSpent_ && op.lead != 0) {
        issueSpent_ = true;
        const double cycles = op.lead / Op::kLeadsInCycle;
        scalar.done = scalar.free = {scalar.free.time + cycles, stepFrom(scalar.free, CriticalPath::Doing::Lead, op)};
        scalar.use.busy += cycles;
        callTimes_[op.call].lead += cycles;
    }
    if (op.pipe == Pipe::S) return run(op, scalar.free);
    if (op.pipe == Pipe::All) return drainAll(op);

    Lane& lane = laneOf(op.pipe);
    if (lane.queue.size() + lane.starts.size() >= queueDepth_) {
        if (lane.starts.empty() && leniency_ == 0) return false;
        if (!lane.starts.empty()) {
            wait(op, Pipe::S, scalar.free.time, lane.starts.front(), indexOf(Cause::FullQueue));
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
        return run(onScalar, laneOf(Pipe::S).free);
    }
    if (op.kind == Kind::Publish) {
        if (op.link != 0) surroundings_.fire(op.link, {end().time, index_, Pipe::S, end().step});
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
bool CoreReplay::run(const Op& op, Moment issued) {
    Lane& lane = laneOf(op.pipe);
    const Moment start =
        later(op.afterBarrier || op.kind == Kind::Barrier ? later(lane.free, lane.done) : lane.free, issued);
    switch (op.kind) {
        case Kind::Work:
        case Kind::Transfer:
            return runWork(op, start);
        case Kind::SetFlag:
            flags_[op.detail].push(later(lane.done, start));
            stalledPipes_ &= ~bitOf(tape_.flags[op.detail].destination);
            break;
        case Kind::WaitFlag: {
            Fifo<Moment>& sets = flags_[op.detail];
            if (sets.empty() && leniency_ < 2) {
                stalledPipes_ |= bitOf(op.pipe);
                return false;
            }
            if (sets.empty()) break;
            const Pipe source = tape_.flags[op.detail].source;
            const Moment arrives = {sets.front().time + timing_.flagLatency, sets.front().step};
            if (arrives.time > start.time) showArrow({sets.front().time, index_, source}, op.pipe, arrives.time);
            wait(op, op.pipe, start.time, arrives, indexOf(source));
            sets.pop();
            break;
        }
        case Kind::Barrier:
            break;
        case Kind::Publish: {
            const Moment done = later(lane.done, start);
            if (op.link != 0) surroundings_.fire(op.link, {done.time, index_, op.pipe, done.step});
            break;
        }
        case Kind::Receive: {
            const std::optional<Arrow::End> source = surroundings_.arrival(op.link, index_);
            if (!source && leniency_ < 2) return false;
            if (!source) break;
            // A mutex passes between the pipes of one core.
            const bool own = source->core == index_;
            const Moment arrives = {source->time + (own ? timing_.flagLatency : timing_.crossCoreLatency),
                                    source->step};
            if (arrives.time > start.time) showArrow(*source, op.pipe, arrives.time);
            wait(op, op.pipe, start.time, arrives, own ? indexOf(source->pipe) : indexOf(Cause::OtherCore));
            break;
        }
    }
    lane.free = later(lane.free, start);
    if (op.pipe != Pipe::S) lane.starts.push(lane.free);
    return true;
}

bool CoreReplay::runWork(const Op& op, Moment start) {
    double earliestEnd = 0;
    if (op.link != 0) {
        const auto other = op.link < flips_.size() ? flips_[op.link] : std::nullopt;
        if (!other && leniency_ < 2) return false;
        if (other) {
            const Moment ready = {other->first.time + kUnitFlagLag, other->first.step};
            wait(op, op.pipe, start.time, ready, indexOf(op.pipe == Pipe::M ? Pipe::FIX : Pipe::M));
            start = later(start, ready);
            earliestEnd = other->second + kUnitFlagLag;
        }
    }
    Lane& lane = laneOf(op.pipe);
    const double free = std::max(start.time + op.cycles, earliestEnd);
    if (op.kind == Kind::Work) {
        finishWork(op, start, free, free + op.detail);
        return true;
    }
    lane.requestedAt = start;
    stalledPipes_ |= bitOf(op.pipe);
    lane.requestedCycles = free - start.time;
    surroundings_.request(index_, op.pipe, start.time);
    return false;
}

void CoreReplay::serve(Pipe pipe, MemorySystem& memory) {
    Lane& lane = laneOf(pipe);
    const Moment start = std::exchange(lane.requestedAt, std::nullopt).value_or(lane.free);
    const auto [free, done] =
        memory.serve(tape_.transfers[indexOf(pipe)], lane.nextTransfer, start.time, lane.requestedCycles);
    stalledPipes_ &= ~bitOf(pipe);
    if (pipe == Pipe::S) {
        finishWork(tape_.ops[nextOp_++], start, done, done);
        issueSpent_ = false;
        return;
    }
    finishWork(*lane.queue.front().op, start, free, done);
    leaveQueue(indexOf(pipe));
}

void CoreReplay::finishWork(const Op& op, Moment start, double free, double done) {
    Lane& lane = laneOf(op.pipe);
    const double added = std::max(0.0, done - std::max(start.time, lane.done.time));
    lane.use.busy += added;
    ++lane.use.instructions;
    // The recorder has shared out the scalar unit's own work among its calls.
    const bool isShared = op.pipe == Pipe::S && op.kind == Kind::Work;
    if (!isShared) callTimes_[op.call].busy += added;
    if (op.pipe != Pipe::S) lane.starts.push(start);
    const uint32_t step = stepFrom(start, isShared ? CriticalPath::Doing::Accesses : CriticalPath::Doing::Work, op);
    lane.free = {free, step};
    lane.done = later(lane.done, {done, step});
    if (op.flips) {
        const uint32_t number = flipNumber(op.pipe, lane.flips++);
        if (number >= flips_.size()) flips_.resize(number + 1);
        flips_[number] = {{start.time, step}, free};
    }
    if (timeline_.profile != nullptr) show(op, op.pipe, {start.time, done}, false);
}

void CoreReplay::wait(const Op& op, Pipe pipe, double from, Moment until, size_t cause) {
    if (until.time <= from) return;
    Lane& lane = laneOf(pipe);
    lane.free = later(lane.free, until);
    // A pipe that is still finishing earlier work is busy, not waiting.
    const double idle = until.time - std::max(from, lane.done.time);
    if (idle <= 0) return;
    lane.use.waits[cause] += idle;
    if (cause == indexOf(Cause::FullQueue)) return;
    callTimes_[op.call].waited += idle;
    if (timeline_.profile != nullptr) show(op, pipe, {until.time - idle, until.time}, true);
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
    timeline_.profile->slices.push_back({start, shownUntil, index_, tape_.callNumbers[op.call], pipe, waits});
}

void CoreReplay::showArrow(const Arrow::End& from, Pipe pipe, double time) const {
    if (timeline_.left != 0) timeline_.profile->arrows.push_back({from, {time, index_, pipe}});
}

}  // namespace belay::timing
