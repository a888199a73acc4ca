// Models that are built by binding persistent streams.
#include "runtime/context.h"
#include "runtime/model/hooks.h"
#include "runtime/model/replay.h"

namespace belay::runtime {
namespace {

struct Unbound final : Recorder {
    void take(Task /*task*/) override {
        refuseAloud(ACL_ERROR_RT_STREAM_MODEL, "a persistent stream takes work only while it is bound to a model",
                    "call aclmdlRIBindStream before line $0, or create the stream without ACL_STREAM_PERSISTENT");
    }
};

std::shared_ptr<Model> findBuiltModel(aclmdlRI handle) {
    std::shared_ptr<Model> model = findModel(handle);
    if (model->kind == Model::Kind::Built) return model;
    refuse(ACL_ERROR_RT_PARAM_INVALID, "the model is not one from aclmdlRIBuildBegin");
}

// With a null model, any will do.
std::shared_ptr<LaneRecorder> findBound(aclrtStream handle, const Model* model) {
    const std::shared_ptr<Stream> stream = findStreamToSubmit(required(handle, "a stream"));
    requireNotCapturing(*stream);
    std::shared_ptr<LaneRecorder> recorder = LaneRecorder::of(*stream);
    if (recorder && (model == nullptr || recorder->model.get() == model)) return recorder;
    refuseAloud(ACL_ERROR_RT_STREAM_MODEL, "a stream is not bound to the model",
                "call aclmdlRIBindStream before line $0");
}

// The test of aclrtSwitchStream.
struct Comparison {
    int64_t read(const Transfer::End& operand) const {
        int64_t wide = 0;
        int32_t narrow = 0;
        const bool isWide = bytes == sizeof wide;
        transferOn(
            *accessor,
            {{isWide ? reinterpret_cast<uint64_t>(&wide) : reinterpret_cast<uint64_t>(&narrow)}, operand, bytes});
        return isWide ? wide : narrow;
    }

    bool holds() const {
        const int64_t a = read(left);
        const int64_t b = read(right);
        const bool byCondition[] = {a == b, a != b, (a > b), a >= b, (a < b), a <= b};
        return byCondition[condition];
    }

    Transfer::End left;
    Transfer::End right;
    uint64_t bytes;
    int condition;
    std::shared_ptr<Stream> accessor = {};
};

Comparison comparisonOf(const void* left, int condition, const void* right, int type) {
    if (condition < ACL_RT_EQUAL || condition > ACL_RT_LESS_OR_EQUAL)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the condition is {}, but must be 0 to 5", condition);
    if (type != ACL_RT_SWITCH_INT32 && type != ACL_RT_SWITCH_INT64)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the data type is {}, but must be 0 or 1", type);
    const uint64_t bytes = type == ACL_RT_SWITCH_INT32 ? sizeof(int32_t) : sizeof(int64_t);
    return {Transfer::locateOnDevice("leftValue", left, bytes), Transfer::locateOnDevice("rightValue", right, bytes),
            bytes, condition};
}

}  // namespace

std::shared_ptr<Recorder> recorderOfUnboundStream() { return std::make_shared<Unbound>(); }

}  // namespace belay::runtime

using namespace belay::runtime;

aclError aclmdlRIBuildBegin(aclmdlRI* modelRI, uint32_t flag) {
    return guarded([&] {
        required(modelRI, "modelRI");
        if (flag != 0) refuse(ACL_ERROR_RT_PARAM_INVALID, "the flag is {}, but must be 0", flag);
        const std::shared_ptr<Model> model = Model::create(Model::Kind::Built);
        model->state = Model::State::Open;
        model->ownStream = model->addStream();
        *modelRI = model->handle;
    });
}

aclError aclmdlRIBindStream(aclmdlRI modelRI, aclrtStream stream, uint32_t flag) {
    return guarded([&] {
        const std::shared_ptr<Model> model = findBuiltModel(modelRI);
        const std::shared_ptr<Stream> source = findStreamToSubmit(required(stream, "stream"));
        if (flag != ACL_MODEL_STREAM_FLAG_HEAD && flag != ACL_MODEL_STREAM_FLAG_DEFAULT)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the flag must be ACL_MODEL_STREAM_FLAG_HEAD or _DEFAULT");
        const std::lock_guard lock(modelMutex());
        requireOutsideModels(*source);
        if (!isPersistentStream(stream)) {
            refuseAloud(ACL_ERROR_RT_PARAM_INVALID, "the stream is not persistent",
                        "create it with aclrtCreateStreamWithConfig and ACL_STREAM_PERSISTENT");
        }
        if (model->state != Model::State::Open) refuse(ACL_ERROR_RT_STREAM_MODEL, "the model is complete");
        model->addLane(source, flag == ACL_MODEL_STREAM_FLAG_HEAD).handle = stream;
    });
}

aclError aclmdlRIUnbindStream(aclmdlRI modelRI, aclrtStream stream) {
    return guarded([&] {
        const std::shared_ptr<Model> model = findBuiltModel(modelRI);
        const std::shared_ptr<LaneRecorder> recorder = findBound(stream, model.get());
        awaitReplays(*model);
        const std::lock_guard lock(modelMutex());
        findStream(stream)->setRecorder(recorderOfUnboundStream());
        recorder->lane.source = {};
        recorder->lane.handle = nullptr;
        for (Step& step : recorder->lane.steps) step.isDisabled = true;
    });
}

aclError aclmdlRIEndTask(aclmdlRI modelRI, aclrtStream stream) {
    return guarded([&] {
        const std::shared_ptr<Model> model = findBuiltModel(modelRI);
        const std::shared_ptr<LaneRecorder> recorder = findBound(stream, model.get());
        const std::lock_guard lock(modelMutex());
        if (model->hasEndTask) refuse(ACL_ERROR_RT_INTERNAL_ERROR, "a model has only one end task");
        recorder->add({ACL_MODEL_RI_TASK_DEFAULT, controlTask(nullptr), &Replay::noteEnd});
        model->hasEndTask = true;
    });
}

aclError aclmdlRIBuildEnd(aclmdlRI modelRI, void* reserve) {
    return guarded([&] {
        if (reserve != nullptr) refuse(ACL_ERROR_RT_PARAM_INVALID, "reserve must be null");
        const std::shared_ptr<Model> model = findBuiltModel(modelRI);
        const std::lock_guard lock(modelMutex());
        model->state = Model::State::Complete;
    });
}

aclError aclrtActiveStream(aclrtStream activeStream, aclrtStream stream) {
    return guarded([&] {
        const std::shared_ptr<LaneRecorder> recorder = findBound(stream, nullptr);
        Lane* const target = &findBound(activeStream, recorder->model.get())->lane;
        const std::lock_guard lock(modelMutex());
        recorder->add(
            {ACL_MODEL_RI_TASK_DEFAULT, controlTask(nullptr), [target](Replay& replay) { replay.start(*target); }});
    });
}

aclError aclrtSwitchStream(void* leftValue, aclrtCondition cond, void* rightValue, aclrtCompareDataType dataType,
                           aclrtStream trueStream, aclrtStream falseStream, aclrtStream stream) {
    return guarded([&] {
        if (falseStream != nullptr) refuse(ACL_ERROR_RT_PARAM_INVALID, "falseStream must be null");
        Comparison comparison = comparisonOf(leftValue, cond, rightValue, dataType);
        const std::shared_ptr<LaneRecorder> recorder = findBound(stream, nullptr);
        Lane* const target = &findBound(trueStream, recorder->model.get())->lane;
        const std::lock_guard lock(modelMutex());
        comparison.accessor = recorder->model->addStream();
        const auto jump = [comparison, target, own = &recorder->lane,
                           next = recorder->lane.steps.size() + 1](Replay& replay) {
            comparison.holds() ? replay.start(*target) : replay.start(*own, next);
        };
        recorder->add({ACL_MODEL_RI_TASK_DEFAULT, controlTask(nullptr), jump}).mayEndLane = true;
    });
}
