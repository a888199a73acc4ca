// The calls on streams and events.
#include "belay/acl/stream.h"
#include "os/fork_safe.h"
#include "runtime/context.h"
#include "runtime/handle_table.h"
#include "runtime/host_races.h"
#include "runtime/modules.h"
#include "runtime/profiling.h"
#include "runtime/session.h"

using namespace belay::runtime;

namespace {

using Clock = std::chrono::steady_clock;

struct Record {
    Mark mark;
    // Written by the stream before it reaches the mark.
    std::shared_ptr<Clock::time_point> time;
};

struct Event {
    bool timed = true;
    belay::os::ForkSafe<> mutex;
    std::optional<Record> latest;
};

Clock::time_point eventTime() { return settings().profile.on() ? Clock::time_point(predictedTime()) : Clock::now(); }

HandleTable<Event>& events() { return HandleTable<Event>::instance(); }

std::shared_ptr<Event> findEvent(aclrtEvent handle) {
    if (auto event = events().find(required(handle, "event"))) return event;
    refuse(ACL_ERROR_RT_INVALID_HANDLE, "the event {} was never created, or has been destroyed", handle);
}

std::optional<Record> findRecord(aclrtEvent handle) {
    const std::shared_ptr<Event> event = findEvent(handle);
    const std::lock_guard lock(event->mutex);
    return event->latest;
}

void createEvent(aclrtEvent* handle, uint32_t flag) {
    required(handle, "event");
    if ((flag & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE)) != 0) {
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
               "the flag is {:#x}, but Belay has only ACL_EVENT_SYNC, _CAPTURE_STREAM_PROGRESS and _TIME_LINE", flag);
    }
    requireContext();
    const auto event = std::make_shared<Event>();
    event->timed = (flag & ACL_EVENT_TIME_LINE) != 0;
    *handle = events().add(event);
}

// Tells the program whether a mark has been reached, which orders what it does next as a wait would.
bool tellReached(const Mark& mark) {
    const bool reached = mark.reached();
    if (reached) noteSynchronized(*mark.stream, mark.ticket);
    return reached;
}

void synchronizeStream(aclrtStream handle, int32_t timeout) {
    const Deadline deadline = deadlineAfter(timeout);
    synchronize(*findStream(handle), deadline);
}

void synchronizeEvent(aclrtEvent event, int32_t timeout) {
    const Deadline deadline = deadlineAfter(timeout);
    const std::optional<Record> record = findRecord(event);
    if (!record || (record->mark.wait(deadline) && tellReached(record->mark))) return;
    refuse(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT, "the event was not reached within {} ms", timeout);
}

}  // namespace

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
    return guarded([&] {
        findStream(stream);
        if (mode == ACL_CONTINUE_ON_FAILURE) return;
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the mode is {}, but Belay has only ACL_CONTINUE_ON_FAILURE", mode);
    });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    return guarded([&] { synchronizeStream(stream, -1); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
    return guarded([&] { synchronizeStream(stream, timeout); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
    return guarded([&] {
        required(status, "status");
        const auto found = findStream(stream);
        *status = tellReached({found, found->lastTicket()}) ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return guarded([&] {
        const std::optional<Record> record = findRecord(event);
        const auto queue = findStreamToSubmit(stream);
        if (!record) return;
        noteStreamWaits(*queue, record->mark);
        queue->submit({.api = Call::current().api, .run = [mark = record->mark] { mark.wait(); }});
    });
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
    return guarded([&] {
        required(fn, "fn");
        const auto queue = findStreamToSubmit(stream);
        holdModuleOf(reinterpret_cast<const void*>(fn));
        queue->submit({.api = Call::current().api, .run = [fn, args, before = Mark{queue, queue->lastTicket()}] {
                           tellReached(before);
                           fn(args);
                       }});
    });
}

aclError aclrtCreateEvent(aclrtEvent* event) {
    return guarded([&] { createEvent(event, ACL_EVENT_TIME_LINE); });
}
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
    return guarded([&] { createEvent(event, flag); });
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
    return guarded([&] { createEvent(event, flag); });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    return guarded([&] {
        findEvent(event);
        events().remove(event);
    });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return guarded([&] {
        Record record;
        const auto found = findEvent(event);
        record.mark.stream = findStreamToSubmit(stream);
        if (found->timed) record.time = std::make_shared<Clock::time_point>();
        record.mark.ticket = record.mark.stream->submit({.api = Call::current().api, .run = [time = record.time] {
                                                             if (time) *time = eventTime();
                                                         }});
        const std::lock_guard lock(found->mutex);
        found->latest = std::move(record);
    });
}

// Waits that are already queued hold their own record, so nothing needs to happen in the stream's order.
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return guarded([&] {
        const auto found = findEvent(event);
        findStreamToSubmit(stream);
        const std::lock_guard lock(found->mutex);
        found->latest.reset();
    });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    return guarded([&] {
        required(status, "status");
        const std::optional<Record> record = findRecord(event);
        *status = !record || tellReached(record->mark) ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                       : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    return guarded([&] { synchronizeEvent(event, -1); });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout) {
    return guarded([&] { synchronizeEvent(event, timeout); });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
    return guarded([&] {
        required(ms, "ms");
        const std::optional<Record> start = findRecord(startEvent);
        const std::optional<Record> end = findRecord(endEvent);
        if (!start || !end) refuse(ACL_ERROR_RT_INTERNAL_ERROR, "an event has not been recorded");
        if (!start->time || !end->time || !start->mark.reached() || !end->mark.reached())
            refuse(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                   "an event lacks ACL_EVENT_TIME_LINE, or its stream has not reached it yet");
        *ms = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    });
}
