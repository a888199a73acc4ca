// Events on streams whose work goes into a model.
#include "runtime/context.h"
#include "runtime/model/hooks.h"
#include "runtime/model/replay.h"

namespace belay::runtime {
namespace {

// The model whose capture the event's last record is part of, while that capture lasts.
std::shared_ptr<Model> captureOf(const Event& event) {
    std::shared_ptr<Model> model = event.captured ? event.captured->model.lock() : nullptr;
    return model && model->isCapturing() ? model : nullptr;
}

// Whether the model works on the event's own latch. Refuses an event that such a model cannot use at all.
bool usesLatch(const Model& model, const Event& event) {
    if (event.isExternal()) return true;
    if (model.kind == Model::Kind::Built) {
        if (event.hasLatch()) return true;
        refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a stream that is bound to a model cannot use this event",
                    "make the event with aclrtCreateEventWithFlag");
    }
    if (event.maker == Event::Maker::ExWithFlag) return false;
    refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a stream that is being captured cannot use this event",
                "make the event with aclrtCreateEventExWithFlag");
}

std::shared_ptr<LaneRecorder> recorderForExternal(const std::shared_ptr<Event>& event, const Stream& stream) {
    std::shared_ptr<LaneRecorder> recorder = LaneRecorder::ofCapturing(stream);
    const Model& model = *recorder->model;
    if (event->maker != Event::Maker::ExWithFlag || event->flag != ACL_EVENT_SYNC) {
        refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the external flag does not go with this event",
                    "make the event with aclrtCreateEventExWithFlag and ACL_EVENT_SYNC alone");
    }
    if (model.kind == Model::Kind::Branch)
        refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a branch cannot use external events", "");
    if (std::ranges::count(model.externalRecords, event) + std::ranges::count(model.externalWaits, event) != 0) {
        refuseAloud(ACL_ERROR_RT_PARAM_INVALID, "the model has an external record or wait of this event already",
                    "use another event");
    }
    return recorder;
}

}  // namespace

void requireNotCaptured(const Event& event) {
    const std::lock_guard lock(modelMutex());
    if (!captureOf(event)) return;
    refuseAloud(ACL_ERROR_RT_EVENT_CAPTURED, "the event was recorded in a capture that has not ended",
                "move line $0 after aclmdlRICaptureEnd");
}

bool keepRecord(const std::shared_ptr<Event>& event, const Stream& stream) {
    const std::lock_guard lock(modelMutex());
    const std::shared_ptr<LaneRecorder> recorder = LaneRecorder::of(stream);
    if (!recorder) {
        event->captured = nullptr;
        return false;
    }
    if (usesLatch(*recorder->model, *event)) {
        recorder->add(
            {ACL_MODEL_RI_TASK_EVENT_RECORD, controlTask([event] { event->latch.set(Passing::now().known); })});
        return true;
    }
    // Nothing can wait for it, and the vendor's runtime drops it.
    if ((event->flag & ACL_EVENT_SYNC) == 0) return true;
    const auto record = std::make_shared<CapturedRecord>();
    record->model = recorder->model;
    recorder->add({ACL_MODEL_RI_TASK_EVENT_RECORD, controlTask([record] { record->latch.set(Passing::now().known); })});
    recorder->model->records.push_back(record);
    event->captured = recorder->lane.closingRecord = record;
    return true;
}

bool keepWait(const std::shared_ptr<Event>& event, aclrtStream handle, const std::shared_ptr<Stream>& stream) {
    const bool isDefault = isDefaultStream(handle);
    const std::lock_guard lock(modelMutex());
    std::shared_ptr<LaneRecorder> recorder = LaneRecorder::of(*stream);
    const std::shared_ptr<Model> capture = captureOf(*event);
    if (recorder && usesLatch(*recorder->model, *event)) {
        recorder->add({ACL_MODEL_RI_TASK_EVENT_WAIT, controlTask([event] { event->latch.await(true); })});
        return true;
    }
    if (!capture) {
        if (!recorder || !event->latestRecord()) return recorder != nullptr;
        refuseAloud(ACL_ERROR_RT_CAPTURE_DEPENDENCY, "the event was recorded outside the stream's capture",
                    "wait before the capture begins, or use aclrtStreamWaitEventWithFlag and ACL_EVENT_WAIT_EXTERNAL");
    }
    if (isDefault) {
        refuseAloud(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT, "the default stream cannot join a capture",
                    "use a stream from aclrtCreateStream");
    }
    if (!recorder) {
        requireCapturable(handle, *stream);
        capture->addLane(stream, true);
        recorder = LaneRecorder::of(*stream);
    } else if (recorder->model != capture) {
        capture->state = recorder->model->state = Model::State::Invalidated;
        refuseAloud(ACL_ERROR_STREAM_CAPTURE_CONFLICT, "the event and the stream are in different captures",
                    "begin one capture, and let the other stream join it by this wait");
    }
    const std::shared_ptr<CapturedRecord> record = event->captured;
    recorder->add({ACL_MODEL_RI_TASK_EVENT_WAIT, controlTask([record] { record->latch.await(false); })});
    record->isAwaited = true;
    return true;
}

bool keepReset(const std::shared_ptr<Event>& event, const Stream& stream) {
    const std::lock_guard lock(modelMutex());
    const std::shared_ptr<LaneRecorder> recorder = LaneRecorder::of(stream);
    if (!recorder || !usesLatch(*recorder->model, *event)) return false;
    recorder->add({ACL_MODEL_RI_TASK_EVENT_RESET, controlTask([event] { event->latch.clear(); })});
    return true;
}

void keepExternalRecord(const std::shared_ptr<Event>& event, const Stream& stream) {
    const std::lock_guard lock(modelMutex());
    const std::shared_ptr<LaneRecorder> recorder = recorderForExternal(event, stream);
    recorder->add({ACL_MODEL_RI_TASK_EVENT_RECORD, controlTask(nullptr),
                   [event](Replay& replay) { *replay.externalRecordOf(*event)->passing = Passing::now(); }});
    recorder->model->externalRecords.push_back(event);
}

void keepExternalWait(const std::shared_ptr<Event>& event, const Stream& stream) {
    const std::lock_guard lock(modelMutex());
    const std::shared_ptr<LaneRecorder> recorder = recorderForExternal(event, stream);
    recorder->add({ACL_MODEL_RI_TASK_EVENT_WAIT, controlTask(nullptr), [event](Replay& replay) {
                       if (const Record* record = replay.externalRecordOf(*event)) record->follow();
                   }});
    recorder->model->externalWaits.push_back(event);
}

}  // namespace belay::runtime
