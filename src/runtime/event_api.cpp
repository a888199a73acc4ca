// The calls on events.
#include <condition_variable>

#include "belay/acl/stream.h"
#include "os/fork_safe.h"
#include "runtime/context.h"
#include "runtime/handle_table.h"
#include "runtime/process.h"
#include "runtime/profiling.h"
#include "runtime/session.h"

using namespace belay::runtime;

namespace {

using Clock = std::chrono::steady_clock;

// How long a stream waits for a record that the program has not even asked for.
constexpr std::chrono::seconds kLongestWaitForRecord(5);

// What the stream notes before it reaches the mark.
struct Passing {
    Clock::time_point time;
    SharedKnowledge known;
};

struct Record {
    Mark mark;
    std::shared_ptr<Passing> passing;
};

// For the waits that came before a record.
struct NextRecord {
    std::optional<Record> record;
};

struct Event {
    enum class Maker : uint8_t { Plain, WithFlag, ExWithFlag };

    Maker maker;
    uint32_t flag;
    belay::os::ForkSafe<> mutex;
    std::condition_variable_any recorded;
    std::optional<Record> latest;
    std::shared_ptr<NextRecord> next;
};

Clock::time_point eventTime() { return settings().profile.on() ? Clock::time_point(predictedTime()) : Clock::now(); }

HandleTable<Event>& events() { return HandleTable<Event>::instance(); }

std::shared_ptr<Event> findEvent(aclrtEvent handle) {
    if (auto event = events().find(required(handle, "event"))) return event;
    refuseDead(ACL_ERROR_RT_INVALID_HANDLE,
               fmt::format("the event {} was never created, or has been destroyed", handle), events().endingOf(handle),
               "aclrtDestroyEvent");
}

std::optional<Record> recordOf(Event& event) {
    const std::lock_guard lock(event.mutex);
    return event.latest;
}

void createEvent(aclrtEvent* handle, Event::Maker maker, uint32_t flag) {
    required(handle, "event");
    if (flag == 0) refuse(ACL_ERROR_RT_PARAM_INVALID, "the flag is 0, but must say what the event is for");
    if ((flag & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE)) != 0) {
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
               "the flag is {:#x}, but Belay has only ACL_EVENT_SYNC, _CAPTURE_STREAM_PROGRESS and _TIME_LINE", flag);
    }
    requireContext();
    const auto event = std::make_shared<Event>();
    event->maker = maker;
    event->flag = flag;
    *handle = events().add(event);
}

void requireSyncFlag(const Event& event) {
    if ((event.flag & ACL_EVENT_SYNC) != 0) return;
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

// On the stream that waits.
void follow(const Record& record) {
    record.mark.wait();
    runningTask()->place->learn(record.passing->known);
}

void followNext(Event& event, const NextRecord& next) {
    const Task& task = *runningTask();
    std::unique_lock lock(event.mutex);
    const bool came =
        event.recorded.wait_for(lock, task.stop, kLongestWaitForRecord, [&] { return next.record.has_value(); });
    lock.unlock();
    if (came) return follow(*next.record);
    throw hostFault(belay::machine::Kind::Deadlock, task.api, task.frames,
                    {ACL_ERROR_RT_EVENT_SYNC_TIMEOUT,
                     fmt::format("{}: the stream waits for an event that nothing has recorded", task.api)});
}

void waitOnStream(aclrtStream stream, const std::shared_ptr<Event>& event) {
    const auto queue = findStreamToSubmit(stream);
    requireSyncFlag(*event);
    Task task = {.api = Call::current().api, .frames = {Call::current().site}, .run = nullptr};
    std::unique_lock lock(event->mutex);
    if (event->latest) {
        task.run = [record = *event->latest] { follow(record); };
    } else if (event->maker == Event::Maker::WithFlag) {
        if (!event->next) event->next = std::make_shared<NextRecord>();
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
    return guarded([&] {
        const auto found = findEvent(event);
        Record record;
        record.mark.stream = findStreamToSubmit(stream);
        record.passing = std::make_shared<Passing>();
        const auto pass = [passing = record.passing] { *passing = {eventTime(), runningTask()->place->tell()}; };
        record.mark.ticket = record.mark.stream->submit({.api = Call::current().api, .run = pass});
        const std::lock_guard lock(found->mutex);
        found->latest = record;
        if (found->next) std::exchange(found->next, nullptr)->record = std::move(record);
        found->recorded.notify_all();
    });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return guarded([&] { waitOnStream(stream, findEvent(event)); });
}

// Waits that are already queued hold their own record, so nothing needs to happen in the stream's order.
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return guarded([&] {
        const auto found = findEvent(event);
        findStreamToSubmit(stream);
        requireSyncFlag(*found);
        if (found->maker == Event::Maker::ExWithFlag) {
            refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "an event from aclrtCreateEventExWithFlag cannot be reset",
                        "remove line $0; such an event is simply recorded again");
        }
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
