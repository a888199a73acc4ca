#include "runtime/model/model.h"

#include "runtime/context.h"
#include "runtime/model/hooks.h"
#include "runtime/modules.h"

namespace belay::runtime {

std::mutex& modelMutex() {
    struct OfModels {
        os::ForkSafe<> mutex;
    };
    return immortal<OfModels>().mutex;
}

std::shared_ptr<Model> Model::create(Kind kind) {
    static std::atomic<uint32_t> nextId = 0;
    auto model = std::make_shared<Model>();
    model->kind = kind;
    model->context = currentContextHandle();
    model->id = nextId++;
    model->handle = model->addHandle(model);
    return model;
}

std::shared_ptr<Stream> Model::addStream() {
    std::shared_ptr<Stream> stream = Stream::create();
    atEnd.emplace_back([stream] {
        stream->close();
        stream->place.noteClosed();
    });
    return stream;
}

Lane& Model::addLane(const std::shared_ptr<Stream>& source, bool startsAtOnce) {
    Lane& lane = lanes.emplace_back(Lane{source, nullptr, startsAtOnce, addStream()});
    const auto recorder = std::make_shared<LaneRecorder>(shared_from_this(), lane);
    lane.handle = addHandle(recorder);
    source->setRecorder(recorder);
    return lane;
}

void Model::destroy() {
    std::unique_lock lock(modelMutex());
    for (const Lane& lane : lanes) {
        const std::shared_ptr<Stream> source = lane.source.lock();
        if (source) source->setRecorder(kind == Kind::Built ? recorderOfUnboundStream() : nullptr);
    }
    state = State::Empty;
    const auto callbacks = std::exchange(destroyCallbacks, {});
    const auto endings = std::exchange(atEnd, {});
    const auto owned = std::exchange(conditions, {});
    lock.unlock();
    for (const auto& [callback, data] : callbacks) callback(data);
    for (const std::shared_ptr<Condition>& condition : owned) {
        for (const std::shared_ptr<Model>& branch : condition->branches) branch->destroy();
    }
    for (const std::function<void()>& end : endings) end();
    collectFreedBlocks();
}

void LaneRecorder::take(Task task) {
    if (task.kernel != nullptr) keepModuleOf(task.kernel);
    const std::lock_guard lock(modelMutex());
    add({task.kind == Task::Kind::Compute ? ACL_MODEL_RI_TASK_KERNEL : ACL_MODEL_RI_TASK_DEFAULT, std::move(task)});
}

Step& LaneRecorder::add(Step step) {
    if (model->state == Model::State::Invalidated) {
        refuseAloud(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "an earlier error has spoilt the stream's capture",
                    "call aclmdlRICaptureEnd, and begin again");
    }
    if (model->state != Model::State::Open) {
        refuseAloud(ACL_ERROR_RT_STREAM_MODEL, "the stream's model is complete, and takes no more work",
                    "move line $0 before the end of the build");
    }
    if (group && step.type != ACL_MODEL_RI_TASK_KERNEL) {
        refuseAloud(ACL_ERROR_RT_TASK_TYPE_NOT_SUPPORT, "a task group holds only kernels and operators",
                    "move line $0 out of the group");
    }
    for (const Lane& other : model->lanes) {
        const std::shared_ptr<Stream> source = &other != &lane ? other.source.lock() : nullptr;
        if (source && of(*source)->group) of(*source)->group->wasInterrupted = true;
    }
    step.number = model->stepCount++;
    Step& added = lane.steps.emplace_back(std::move(step));
    lane.closingRecord = nullptr;
    if (group) group->steps.push_back(&added);
    return added;
}

std::shared_ptr<LaneRecorder> LaneRecorder::of(const Stream& stream) {
    return std::dynamic_pointer_cast<LaneRecorder>(stream.recorder());
}

std::shared_ptr<LaneRecorder> LaneRecorder::ofCapturing(const Stream& stream) {
    std::shared_ptr<LaneRecorder> recorder = of(stream);
    if (recorder && recorder->model->kind != Model::Kind::Built) return recorder;
    refuseAloud(ACL_ERROR_RT_STREAM_NOT_CAPTURED, "the stream is not being captured",
                "call aclmdlRICaptureBegin on it before line $0");
}

std::shared_ptr<Model> findModel(aclmdlRI handle) {
    std::shared_ptr<Model> model = findPart<Model>(handle, "the model");
    if (model->context != currentContextHandle())
        refuse(ACL_ERROR_RT_MODEL_CONTEXT, "the model belongs to another context than this thread's");
    return model;
}

void requireOutsideModels(const Stream& stream) {
    requireNotCapturing(stream);
    if (LaneRecorder::of(stream))
        refuseAloud(ACL_ERROR_RT_STREAM_MODEL, "the stream is bound to a model", "call aclmdlRIUnbindStream first");
}

}  // namespace belay::runtime
