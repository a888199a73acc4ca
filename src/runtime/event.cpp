#include "runtime/event.h"

#include "runtime/process.h"
#include "runtime/session.h"

namespace belay::runtime {

Passing Passing::now() {
    using Steady = std::chrono::steady_clock;
    StreamPlace& place = *runningTask()->place;
    if (!settings().profile.on()) return {Steady::now(), place.tell()};
    const std::chrono::duration<double, std::micro> predicted(place.predictedTime());
    return {Steady::time_point(std::chrono::round<Steady::duration>(predicted)), place.tell()};
}

void Record::follow() const {
    mark.wait();
    runningTask()->place->learn(passing->known);
}

void refuseEndlessWait() {
    const Task& task = *runningTask();
    throw hostFault(machine::Kind::Deadlock, task.api, task.frames,
                    {ACL_ERROR_RT_EVENT_SYNC_TIMEOUT,
                     fmt::format("{}: the stream waits for an event that nothing has recorded", task.api)});
}

void Latch::set(SharedKnowledge known) {
    const std::lock_guard lock(mutex_);
    known_ = std::move(known);
    wasSet_.notify_all();
}

void Latch::clear() {
    const std::lock_guard lock(mutex_);
    known_.reset();
}

void Latch::await(bool mayStayClear) {
    const Task& task = *runningTask();
    std::unique_lock lock(mutex_);
    uint64_t beat = workHeartbeat();
    while (!wasSet_.wait_for(lock, task.stop, kLongestWaitForRecord, [&] { return known_.has_value(); })) {
        if (task.stop.stop_requested()) return;
        const uint64_t before = std::exchange(beat, workHeartbeat());
        if (!mayStayClear || beat != before) continue;
        lock.unlock();
        refuseEndlessWait();
    }
    const SharedKnowledge known = *known_;
    lock.unlock();
    task.place->learn(known);
}

std::optional<Record> Event::latestRecord() {
    const std::lock_guard lock(mutex);
    return latest;
}

void Event::publish(Record record) {
    const std::lock_guard lock(mutex);
    latest = record;
    if (next) std::exchange(next, nullptr)->record = std::move(record);
    recorded.notify_all();
}

}  // namespace belay::runtime
