#include "check/ordering.h"

namespace belay::check {

void Ordering::queue(Pipe pipe) {
    if (!queued_) queued_ = std::make_unique<std::array<std::deque<Clock>, machine::kPipeCount>>();
    (*queued_)[laneOf(pipe)].emplace_back(clocks_[kScalarLane]).finished[kScalarLane] = ++issued_;
    scalarBatch_ = scalarEpoch();
}

Clock& Ordering::startQueued(Pipe pipe) {
    std::deque<Clock>& atIssue = (*queued_)[laneOf(pipe)];
    clocks_[laneOf(pipe)].join(atIssue.front());
    atIssue.pop_front();
    return clocks_[laneOf(pipe)];
}

void Ordering::addFinished(Clock& clock, Pipe pipe) const {
    clock.join(clocks_[laneOf(pipe)]);
    if (pipe == Pipe::S) {
        clock.finished[kScalarWriteLane] = clock.finished[kScalarLane];
    } else {
        clock.finished[laneOf(pipe)] = started_[laneOf(pipe)];
    }
}

[[gnu::always_inline]] inline Clock& Ordering::tokenOf(machine::Flag flag) {
    uint16_t& number = tokenNumbers_[laneOf(flag.source)][laneOf(flag.destination)][flag.id];
    if (number == 0) {
        tokens_.emplace_back();
        number = static_cast<uint16_t>(tokens_.size());
    }
    return tokens_[number - 1];
}

size_t Ordering::setFlag(machine::Flag flag) {
    Clock& token = tokenOf(flag);
    addFinished(token, flag.source);
    return static_cast<size_t>(&token - tokens_.data());
}

void Ordering::waitFlag(machine::Flag flag) { lock(flag.destination, tokenOf(flag)); }

void Ordering::lock(Pipe pipe, const Clock& token) {
    clocks_[laneOf(pipe)].join(token);
    if (pipe == Pipe::S) ++scalarVersion_;
}

void Ordering::barrier(Pipe pipe) {
    addFinished(clocks_[laneOf(pipe)], pipe);
    if (pipe == Pipe::S) ++scalarVersion_;
}

void Ordering::barrierOnAll() {
    Clock& scalar = start(Pipe::S, false);
    for (size_t pipe = 0; pipe < machine::kPipeCount; ++pipe) addFinished(scalar, static_cast<Pipe>(pipe));
    ++scalarVersion_;
}

RemoteClock::Pointer Ordering::publish(Pipe pipe) {
    scalarBatch_ = scalarEpoch();
    Clock clock;
    addFinished(clock, pipe);
    return RemoteClock::join(clock.remote, RemoteClock::of(core_, clock.finished));
}

void Ordering::receive(Pipe pipe, const RemoteClock::Pointer& remote) {
    if (!remote) return;
    // News of this core's own pipes can come back by way of another core.
    const Epochs* own = remote->find(core_);
    clocks_[laneOf(pipe)].join({own != nullptr ? *own : Epochs{}, remote});
    if (pipe == Pipe::S) ++scalarVersion_;
}

}  // namespace belay::check
