// The calls on events.
#include "runtime/context.h"
#include "runtime/event.h"
#include "runtime/handle_table.h"
#include "runtime/model/hooks.h"

using namespace belay::runtime;

namespace {

HandleTable<Event>& events() { return HandleTable<Event>::instance(); }

std::shared_ptr<Event> findEvent(aclrtEvent handle) {
    if (auto event = events().find(required(handle, "event"))) return event;
    refuseDead(ACL_ERROR_RT_INVALID_HANDLE,
               fmt::format("the event {} was never created, or has been destroyed", handle), events().endingOf(handle),
               "aclrtDestroyEvent");
}

// For the host to ask about.
std::optional<Record> recordOf(Event& event) {
    requireNotCaptured(event);
    return event.latestRecord();
}

void createEvent(aclrtEvent* handle, Event::Maker maker, uint32_t flag) {
    required(handle, "event");
    if (flag == 0) refuse(ACL_ERROR_RT_PARAM_INVALID, "the flag is 0, but must say what the event is for");
    const bool isExternal = flag == ACL_EVENT_EXTERNAL && maker == Event::Maker::WithFlag;
    if (!isExternal && (flag & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE)) != 0) {
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
               "the flag is {:#x}, but Belay has only ACL_EVENT_SYNC, _CAPTURE_STREAM_PROGRESS and _TIME_LINE, and "
               "ACL_EVENT_EXTERNAL by itself in aclrtCreateEventWithFlag",
               flag);
    }
    requireContext();
    const auto event = std::make_shared<Event>();
    event->maker = maker;
    event->flag = flag;
    *handle = events().add(event);
}

void requireSyncFlag(const Event& event) {
    if ((event.flag & ACL_EVENT_SYNC) != 0 || event.isExternal()) return;
    refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the event was created without ACL_EVENT_SYNC",
                "add ACL_EVENT_SYNC to the event's flag");
}

// Telling the program that a record has been reached orders what it does next, as a wait would.
bool tellReached(const Record& record) {
    const bool reached = record.mark.reached();
    if (reached) teachHost(record.passing->known);
    return reached;
}

void synchronizeEvent(aclrtEvent event, int32_t timeout) {
    const Deadline deadline = deadlineAfter(timeout);
    const std::optional<Record> record = recordOf(*findEvent(event));
    if (!record || (record->mark.wait(deadline) && tellReached(*record))) return;
    refuse(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT, "the event was not reached within {} ms", timeout);
}

void followNext(Event& event, const Event::NextRecord& next) {
    std::unique_lock lock(event.mutex);
    const bool came = event.recorded.wait_for(lock, runningTask()->stop, kLongestWaitForRecord,
                                              [&] { return next.record.has_value(); });
    lock.unlock();
    if (!came) refuseEndlessWait();
    next.record->follow();
}

void recordOnStream(const std::shared_ptr<Event>& event, aclrtStream stream) {
    Record record;
    record.mark.stream = findStreamToSubmit(stream);
    if (keepRecord(event, *record.mark.stream)) return;
    record.passing = std::make_shared<Passing>();
    const auto pass = [passing = record.passing, latched = event->hasLatch() ? event : nullptr] {
        *passing = Passing::now();
        if (latched) latched->latch.set(passing->known);
    };
    record.mark.ticket = record.mark.stream->submit(controlTask(pass));
    event->publish(std::move(record));
}

void waitOnStream(aclrtStream stream, const std::shared_ptr<Event>& event) {
    const auto queue = findStreamToSubmit(stream);
    requireSyncFlag(*event);
    if (keepWait(event, stream, queue)) return;
    Task task = controlTask(nullptr);
    std::unique_lock lock(event->mutex);
    if (event->isExternal()) {
        task.run = [event] { event->latch.await(true); };
    } else if (event->latest) {
        task.run = [record = *event->latest] { record.follow(); };
    } else if (event->maker == Event::Maker::WithFlag) {
        if (!event->next) event->next = std::make_shared<Event::NextRecord>();
        task.run = [event, next = event->next] { followNext(*event, *next); };
    }
    lock.unlock();
    if (task.run) {
        queue->submit(std::move(task));
    } else if (event->maker == Event::Maker::Plain) {
        refuseAloud(ACL_ERROR_RT_PARAM_INVALID, "the event has not been recorded",
                    "call aclrtRecordEvent before line $0");
    }
}

bool asksForExternal(uint32_t flag) {
    if (flag > 1) refuse(ACL_ERROR_RT_PARAM_INVALID, "the flag is {}, but must be 0 or 1", flag);
    return flag == 1;
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
    return guarded([&] { createEvent(event, Event::Maker::Plain, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE); });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
    return guarded([&] { createEvent(event, Event::Maker::WithFlag, flag); });
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
    return guarded([&] { createEvent(event, Event::Maker::ExWithFlag, flag); });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    return guarded([&] {
        findEvent(event);
        events().remove(event);
    });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return guarded([&] { recordOnStream(findEvent(event), stream); });
}

aclError aclrtRecordEventWithFlag(aclrtEvent event, aclrtStream stream, uint32_t flag) {
    return guarded([&] {
        if (!asksForExternal(flag)) return recordOnStream(findEvent(event), stream);
        keepExternalRecord(findEvent(event), *findStreamToSubmit(stream));
    });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return guarded([&] { waitOnStream(stream, findEvent(event)); });
}

aclError aclrtStreamWaitEventWithFlag(aclrtStream stream, aclrtEvent event, uint32_t timeout, uint32_t flag) {
    return guarded([&] {
        if (timeout != 0) {
            refuse(asksForExternal(flag) ? ACL_ERROR_RT_PARAM_INVALID : ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                   "the timeout is {} s, but Belay has only 0, which waits for ever", timeout);
        }
        if (!asksForExternal(flag)) return waitOnStream(stream, findEvent(event));
        keepExternalWait(findEvent(event), *findStreamToSubmit(stream));
    });
}

// Waits that are already queued hold their own record, so only the latch is cleared in the stream's order.
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return guarded([&] {
        const auto found = findEvent(event);
        const auto queue = findStreamToSubmit(stream);
        requireSyncFlag(*found);
        if (found->maker == Event::Maker::ExWithFlag) {
            refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "an event from aclrtCreateEventExWithFlag cannot be reset",
                        "remove line $0; such an event is simply recorded again");
        }
        if (keepReset(found, *queue)) return;
        if (found->hasLatch()) queue->submit(controlTask([found] { found->latch.clear(); }));
        const std::lock_guard lock(found->mutex);
        found->latest.reset();
    });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    return guarded([&] {
        required(status, "status");
        const std::optional<Record> record = recordOf(*findEvent(event));
        *status =
            !record || tellReached(*record) ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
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
        const std::shared_ptr<Event> first = findEvent(startEvent);
        const std::shared_ptr<Event> last = findEvent(endEvent);
        const std::optional<Record> start = recordOf(*first);
        const std::optional<Record> end = recordOf(*last);
        if (!start || !end) refuse(ACL_ERROR_RT_INTERNAL_ERROR, "an event has not been recorded");
        if ((first->flag & last->flag & ACL_EVENT_TIME_LINE) == 0 || !start->mark.reached() || !end->mark.reached()) {
            refuse(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                   "an event lacks ACL_EVENT_TIME_LINE, or its stream has not reached it yet");
        }
        *ms = std::chrono::duration<float, std::milli>(end->passing->time - start->passing->time).count();
    });
}
