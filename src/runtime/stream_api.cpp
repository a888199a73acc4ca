// The calls on streams and events.
#include "belay/acl/stream.h"
#include "os/fork_safe.h"
#include "runtime/context.h"
#include "runtime/handle_table.h"
#include "runtime/host_races.h"
#include "runtime/modules.h"
#include "runtime/profiling.h"
#include "runtime/settings.h"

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

aclError findEvent(const char* api, aclrtEvent handle, std::shared_ptr<Event>& event) {
    if (handle == nullptr) return refuseNull(api, "event");
    event = events().find(handle);
    if (event) return ACL_SUCCESS;
    return refuse(ACL_ERROR_RT_INVALID_HANDLE, "{}: the event {} was never created, or has been destroyed", api,
                  handle);
}

aclError findRecord(const char* api, aclrtEvent handle, std::optional<Record>& record) {
    std::shared_ptr<Event> event;
    if (const aclError error = findEvent(api, handle, event)) return error;
    const std::lock_guard lock(event->mutex);
    record = event->latest;
    return ACL_SUCCESS;
}

aclError createEvent(const char* api, aclrtEvent* handle, uint32_t flag) try {
    if (handle == nullptr) return refuseNull(api, "event");
    if ((flag & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE)) != 0) {
        return refuse(
            ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
            "{}: the flag is {:#x}, but Belay has only ACL_EVENT_SYNC, _CAPTURE_STREAM_PROGRESS and _TIME_LINE", api,
            flag);
    }
    if (const aclError error = requireContext(api)) return error;
    const auto event = std::make_shared<Event>();
    event->timed = (flag & ACL_EVENT_TIME_LINE) != 0;
    *handle = events().add(event);
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(api, error);
}

// Tells the program whether a mark has been reached, which orders what it does next as a wait would.
bool tellReached(const Mark& mark) {
    const bool reached = mark.reached();
    if (reached) noteSynchronized(*mark.stream, mark.ticket);
    return reached;
}

aclError synchronizeStream(const char* api, aclrtStream handle, int32_t timeout) try {
    Deadline deadline;
    std::shared_ptr<Stream> stream;
    if (const aclError error = deadlineAfter(api, timeout, deadline)) return error;
    if (const aclError error = findStream(api, handle, stream)) return error;
    return synchronize(api, *stream, deadline);
} catch (const std::exception& error) {
    return refuseException(api, error);
}

aclError synchronizeEvent(const char* api, aclrtEvent event, int32_t timeout) try {
    Deadline deadline;
    std::optional<Record> record;
    if (const aclError error = deadlineAfter(api, timeout, deadline)) return error;
    if (const aclError error = findRecord(api, event, record)) return error;
    if (!record || (record->mark.wait(deadline) && tellReached(record->mark))) return ACL_SUCCESS;
    return refuse(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT, "{}: the event was not reached within {} ms", api, timeout);
} catch (const std::exception& error) {
    return refuseException(api, error);
}

}  // namespace

// The priority and these flags only tune speed on the chip.
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t flag) {
    if ((flag & ~(ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC | ACL_STREAM_HUGE)) != 0) {
        return refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                      "{}: the flag is {:#x}, but Belay has only ACL_STREAM_FAST_LAUNCH, _FAST_SYNC and _HUGE",
                      __func__, flag);
    }
    return aclrtCreateStream(stream);
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
    std::shared_ptr<Stream> found;
    if (const aclError error = findStream(__func__, stream, found)) return error;
    if (mode == ACL_CONTINUE_ON_FAILURE) return ACL_SUCCESS;
    return refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "{}: the mode is {}, but Belay has only ACL_CONTINUE_ON_FAILURE",
                  __func__, mode);
}

aclError aclrtSynchronizeStream(aclrtStream stream) { return synchronizeStream(__func__, stream, -1); }

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
    return synchronizeStream(__func__, stream, timeout);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) try {
    if (status == nullptr) return refuseNull(__func__, "status");
    std::shared_ptr<Stream> found;
    if (const aclError error = findStream(__func__, stream, found)) return error;
    *status = tellReached({found, found->lastTicket()}) ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) try {
    std::optional<Record> record;
    if (const aclError error = findRecord(__func__, event, record)) return error;
    std::shared_ptr<Stream> queue;
    if (const aclError error = findStreamToSubmit(__func__, stream, queue)) return error;
    if (!record) return ACL_SUCCESS;
    noteStreamWaits(*queue, record->mark);
    queue->submit({.api = __func__, .run = [mark = record->mark] {
                       mark.wait();
                       return Outcome();
                   }});
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) try {
    if (fn == nullptr) return refuseNull(__func__, "fn");
    std::shared_ptr<Stream> queue;
    if (const aclError error = findStreamToSubmit(__func__, stream, queue)) return error;
    holdModuleOf(reinterpret_cast<const void*>(fn));
    queue->submit({.api = __func__, .run = [fn, args, before = Mark{queue, queue->lastTicket()}] {
                       tellReached(before);
                       fn(args);
                       return Outcome();
                   }});
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

aclError aclrtCreateEvent(aclrtEvent* event) { return createEvent(__func__, event, ACL_EVENT_TIME_LINE); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) { return createEvent(__func__, event, flag); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) { return createEvent(__func__, event, flag); }

aclError aclrtDestroyEvent(aclrtEvent event) {
    std::shared_ptr<Event> found;
    if (const aclError error = findEvent(__func__, event, found)) return error;
    events().remove(event);
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) try {
    std::shared_ptr<Event> found;
    Record record;
    if (const aclError error = findEvent(__func__, event, found)) return error;
    if (const aclError error = findStreamToSubmit(__func__, stream, record.mark.stream)) return error;
    if (found->timed) record.time = std::make_shared<Clock::time_point>();
    record.mark.ticket = record.mark.stream->submit({.api = __func__, .run = [time = record.time] {
                                                         if (time) *time = eventTime();
                                                         return Outcome();
                                                     }});
    const std::lock_guard lock(found->mutex);
    found->latest = std::move(record);
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

// Waits that are already queued hold their own record, so nothing needs to happen in the stream's order.
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    std::shared_ptr<Event> found;
    std::shared_ptr<Stream> queue;
    if (const aclError error = findEvent(__func__, event, found)) return error;
    if (const aclError error = findStreamToSubmit(__func__, stream, queue)) return error;
    const std::lock_guard lock(found->mutex);
    found->latest.reset();
    return ACL_SUCCESS;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) try {
    if (status == nullptr) return refuseNull(__func__, "status");
    std::optional<Record> record;
    if (const aclError error = findRecord(__func__, event, record)) return error;
    *status =
        !record || tellReached(record->mark) ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return ACL_SUCCESS;
} catch (const std::exception& error) {
    return refuseException(__func__, error);
}

aclError aclrtSynchronizeEvent(aclrtEvent event) { return synchronizeEvent(__func__, event, -1); }

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout) {
    return synchronizeEvent(__func__, event, timeout);
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
    if (ms == nullptr) return refuseNull(__func__, "ms");
    std::optional<Record> start;
    std::optional<Record> end;
    if (const aclError error = findRecord(__func__, startEvent, start)) return error;
    if (const aclError error = findRecord(__func__, endEvent, end)) return error;
    if (!start || !end) return refuse(ACL_ERROR_RT_INTERNAL_ERROR, "{}: an event has not been recorded", __func__);
    if (!start->time || !end->time || !start->mark.reached() || !end->mark.reached()) {
        return refuse(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                      "{}: an event lacks ACL_EVENT_TIME_LINE, or its stream has not reached it yet", __func__);
    }
    *ms = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    return ACL_SUCCESS;
}
