// The start and end of a capture, and what is refused in between.
#include "runtime/context.h"
#include "runtime/model/hooks.h"
#include "runtime/model/model.h"

namespace belay::runtime {
namespace {

thread_local aclmdlRICaptureMode modeOfThisThread = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

struct Captures {
    std::vector<std::shared_ptr<Model>> open;
    std::atomic<bool> areAny = false;
};

Captures& captures() { return immortal<Captures>(); }

void requireMode(int mode) {
    if (mode < ACL_MODEL_RI_CAPTURE_MODE_GLOBAL || mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the mode is {}, but must be 0 to 2", mode);
}

bool forbidsThisThread(const Model& capture) {
    if (capture.mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED || !capture.isCapturing()) return false;
    return capture.thread == std::this_thread::get_id() ||
           (capture.mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL && modeOfThisThread == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
}

// A null model is a new one.
void beginCapture(aclrtStream handle, std::shared_ptr<Model> model, aclmdlRICaptureMode mode) {
    requireMode(mode);
    const std::shared_ptr<Stream> stream = findStreamToSubmit(required(handle, "stream", ACL_ERROR_RT_PARAM_INVALID));
    if (isDefaultStream(handle)) {
        refuseAloud(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the default stream cannot be captured",
                    "use a stream from aclrtCreateStream");
    }
    const std::lock_guard lock(modelMutex());
    requireCapturable(handle, *stream);
    if (model && model->state != Model::State::Empty)
        refuse(ACL_ERROR_RT_MODEL_CAPTURED, "the branch has been captured already");
    if (!model) model = Model::create(Model::Kind::Captured);
    model->mode = mode;
    model->thread = std::this_thread::get_id();
    model->state = Model::State::Open;
    model->addLane(stream, true);
    captures().open.push_back(model);
    captures().areAny = true;
}

struct Flaw {
    aclError code;
    const char* problem;
    const char* fix;
};

std::optional<Flaw> flawOf(const Model& model) {
    if (model.mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED && model.thread != std::this_thread::get_id()) {
        return Flaw{ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture",
                    "end it on that thread, or begin it in the relaxed mode"};
    }
    if (model.state == Model::State::Invalidated)
        return Flaw{ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "an earlier error has spoilt the capture", ""};
    for (const std::shared_ptr<Condition>& condition : model.conditions) {
        if (std::ranges::none_of(condition->branches, &Model::isCapturing)) continue;
        return Flaw{ACL_ERROR_RT_MODEL_CAPTURED, "a branch of the model is still being captured",
                    "end that capture before line $0"};
    }
    for (const Lane& lane : model.lanes) {
        const std::shared_ptr<Stream> source = lane.source.lock();
        if (source && LaneRecorder::of(*source)->group) {
            return Flaw{ACL_ERROR_STREAM_TASK_GROUP_STATUS, "a task group is still open",
                        "call aclmdlRICaptureTaskGrpEnd before line $0"};
        }
        if (&lane == &model.lanes.front() || (lane.closingRecord && lane.closingRecord->isAwaited)) continue;
        return Flaw{ACL_ERROR_RT_STREAM_UNJOINED, "a stream that an event brought into the capture has not come back",
                    "end that stream's work with aclrtRecordEvent, and let this stream wait for the event"};
    }
    return std::nullopt;
}

void endCapture(aclrtStream handle, aclmdlRI* result) {
    const std::shared_ptr<Stream> stream = findStreamToSubmit(required(handle, "stream", ACL_ERROR_RT_PARAM_INVALID));
    std::unique_lock lock(modelMutex());
    const std::shared_ptr<LaneRecorder> recorder = LaneRecorder::ofCapturing(*stream);
    Model& model = *recorder->model;
    const bool isBranch = model.kind == Model::Kind::Branch;
    if (!isBranch) *required(result, "modelRI", ACL_ERROR_RT_PARAM_INVALID) = nullptr;
    if (&recorder->lane != &model.lanes.front()) {
        refuseAloud(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, "the capture began on another stream",
                    "end it on that stream");
    }
    const std::optional<Flaw> flaw = flawOf(model);
    for (Lane& lane : model.lanes) {
        if (const std::shared_ptr<Stream> source = std::exchange(lane.source, {}).lock()) source->setRecorder(nullptr);
    }
    model.state = Model::State::Complete;
    std::erase_if(captures().open, std::not_fn(&Model::isCapturing));
    captures().areAny = !captures().open.empty();
    model.isSpoilt = flaw.has_value();
    lock.unlock();
    if (flaw && !isBranch) model.destroy();
    if (flaw) refuseAloud(flaw->code, flaw->problem, flaw->fix);
    if (result != nullptr) *result = model.handle;
}

}  // namespace

void requireCapturable(aclrtStream handle, const Stream& stream) {
    requireOutsideModels(stream);
    if (isPersistentStream(handle)) refuse(ACL_ERROR_RT_INTERNAL_ERROR, "a persistent stream cannot be captured");
    if (stream.recorder()) refuse(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "the stream is updating a task group");
}

bool isCapturing(const Stream& stream) {
    const std::shared_ptr<LaneRecorder> recorder = LaneRecorder::of(stream);
    return recorder && recorder->model->kind != Model::Kind::Built;
}

void requireNotCapturing(const Stream& stream) {
    if (!isCapturing(stream)) return;
    refuseAloud(ACL_ERROR_RT_STREAM_CAPTURED, "a stream that it needs is being captured",
                "move line $0 after aclmdlRICaptureEnd");
}

void requireCapturesAllow(aclError code) {
    if (!captures().areAny || modeOfThisThread == ACL_MODEL_RI_CAPTURE_MODE_RELAXED || insideQueuedWork()) return;
    aclrtContext context = currentContextHandle();
    const std::lock_guard lock(modelMutex());
    for (const std::shared_ptr<Model>& capture : captures().open) {
        if (capture->context != context || !forbidsThisThread(*capture)) continue;
        refuseAloud(code, "it would act at once, which the mode of a capture that is under way forbids",
                    "move line $0 out of the capture, or relax the mode with aclmdlRICaptureThreadExchangeMode");
    }
}

}  // namespace belay::runtime

using namespace belay::runtime;

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
    return guarded([&] { beginCapture(stream, nullptr, mode); });
}

aclError aclmdlRICaptureToModelRIBegin(aclrtStream stream, aclmdlRI modelRI, aclmdlRICaptureMode mode) {
    return guarded([&] {
        const std::shared_ptr<Model> model = findModel(modelRI);
        if (model->kind != Model::Kind::Branch)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the model is not a branch from aclmdlRIAddCondTask");
        beginCapture(stream, model, mode);
    });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
    return guarded([&] { endCapture(stream, modelRI); });
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* modelRI) {
    return guarded([&] {
        if (status == nullptr && modelRI == nullptr) refuse(ACL_ERROR_INVALID_PARAM, "status and modelRI are null");
        const std::shared_ptr<LaneRecorder> recorder = LaneRecorder::of(*findStream(stream));
        const std::lock_guard lock(modelMutex());
        const Model* model = recorder && recorder->model->isCapturing() ? recorder->model.get() : nullptr;
        if (modelRI != nullptr) *modelRI = model != nullptr ? model->handle : nullptr;
        if (status == nullptr) return;
        *status = model == nullptr                     ? ACL_MODEL_RI_CAPTURE_STATUS_NONE
                  : model->state == Model::State::Open ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE
                                                       : ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED;
    });
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
    return guarded([&] {
        requireMode(*required(mode, "mode"));
        std::swap(*mode, modeOfThisThread);
    });
}
