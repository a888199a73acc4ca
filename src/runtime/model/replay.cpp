#include "runtime/model/replay.h"

#include "runtime/context.h"
#include "runtime/model/hooks.h"
#include "runtime/process.h"

namespace belay::runtime {
namespace {

void enqueueAfterRunningTask(Stream& stream, bool wantsThread) {
    const Task& task = *runningTask();
    const auto learn = [known = task.place->tell()] { runningTask()->place->learn(known); };
    stream.enqueuePartOf(task, controlTask(learn), wantsThread);
}

// The model and all its branches.
void forEachModelIn(const Model& model, const std::function<void(const Model&)>& visit) {
    visit(model);
    for (const std::shared_ptr<Condition>& condition : model.conditions) {
        for (const std::shared_ptr<Model>& branch : condition->branches) forEachModelIn(*branch, visit);
    }
}

void setInitialValues(const Model& model) {
    for (const std::shared_ptr<Condition>& condition : model.conditions) {
        if (!condition->initialValue) continue;
        transferOn(*condition->accessor,
                   {condition->place, {reinterpret_cast<uint64_t>(&*condition->initialValue)}, sizeof(uint64_t)});
    }
}

void requireRunnable(const Model& model) {
    if (model.kind == Model::Kind::Branch)
        refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a branch runs only as a part of its model");
    if (model.isCapturing()) {
        refuseAloud(ACL_ERROR_RT_MODEL_CAPTURED, "the model is still being captured",
                    "call aclmdlRICaptureEnd before line $0");
    }
    if (model.state != Model::State::Complete || (model.kind == Model::Kind::Built && !model.hasEndTask)) {
        refuseAloud(ACL_ERROR_RT_MODEL_EXECUTE, "the model is not complete",
                    "call aclmdlRIEndTask and aclmdlRIBuildEnd before line $0");
    }
    forEachModelIn(model, [](const Model& each) {
        if (each.isSpoilt || each.isCapturing())
            refuseAloud(ACL_ERROR_RT_MODEL_EXECUTE, "the capture of a branch has failed, or has not ended", "");
    });
}

std::vector<Guard> guardsFor(const Model& model, const Stream& stream) {
    std::vector<Guard> guards;
    forEachModelIn(model, [&](const Model& each) {
        for (const Lane& lane : each.lanes) {
            for (const Step& step : lane.steps) {
                if (!step.task.transfer) continue;
                if (const std::optional<Guard> guard = guardFor(*step.task.transfer, stream)) guards.push_back(*guard);
            }
        }
    });
    return guards;
}

void queueReplay(const std::shared_ptr<Model>& model, const std::shared_ptr<Stream>& stream) {
    const std::lock_guard turn(model->turnMutex);
    std::unique_lock lock(modelMutex());
    requireRunnable(*model);
    std::vector<Guard> guards = guardsFor(*model, *stream);
    lock.unlock();

    ExternalRecords externals;
    for (const std::shared_ptr<Event>& event : model->externalRecords)
        externals[event.get()].passing = std::make_shared<Passing>();
    for (const std::shared_ptr<Event>& event : model->externalWaits) {
        if (const std::optional<Record> record = event->latestRecord()) externals[event.get()] = *record;
    }
    Task task = controlTask([model, externals, previous = model->lastReplay] {
        if (previous) previous->wait();
        forEachModelIn(*model, setInitialValues);
        Replay::run(*model, externals);
    });
    task.usesMemory = true;
    std::ranges::for_each(guards, placeGuard);
    const Mark end = {stream, stream->submit(std::move(task))};
    model->lastReplay = end;
    for (Guard& guard : guards) {
        guard.ticket = end.ticket;
        placeGuard(guard);
    }
    // Others wait for the whole replay, but learn only of what came before the record.
    for (const std::shared_ptr<Event>& event : model->externalRecords)
        event->publish({end, externals[event.get()].passing});
}

}  // namespace

Replay::Replay(Model& model, const ExternalRecords& externals)
    : model_(model), externals_(externals), whole_(*runningTask()) {}

void Replay::run(Model& model, const ExternalRecords& externals) {
    Replay replay(model, externals);
    for (const std::shared_ptr<CapturedRecord>& record : model.records) record->latch.clear();
    try {
        for (Lane& lane : model.lanes) {
            if (lane.startsAtOnce) replay.start(lane);
        }
    } catch (const std::exception&) {
        // Steps that are queued point at the replay, and may wait for some that are not.
        for (const std::shared_ptr<CapturedRecord>& record : model.records) record->latch.set(nullptr);
        replay.awaitLanes();
        throw;
    }
    replay.awaitLanes();

    const Task& task = replay.whole_;
    const bool isBuilt = model.kind == Model::Kind::Built;
    if (!model.lanes.empty())
        task.place->learn(isBuilt ? replay.knownAtEnd_.value_or(nullptr) : model.lanes.front().stream->place.tell());
    Outcome failure;
    for (const Lane& lane : model.lanes) {
        if (Outcome ofLane = lane.stream->takeFailure(); !failure) failure = std::move(ofLane);
    }
    if (failure) throw Failure(ACL_ERROR_RT_MODEL_EXECUTE, std::move(failure->message));
    if (task.stop.stop_requested()) refuse(ACL_ERROR_RT_MODEL_EXECUTE, "the model was abandoned");
    if (!isBuilt || replay.knownAtEnd_) return;
    throw hostFault(
        machine::Kind::Deadlock, task.api, task.frames,
        {ACL_ERROR_RT_MODEL_EXECUTE,
         fmt::format("{}: every stream of the model has stopped, and none has reached aclmdlRIEndTask", task.api)});
}

void Replay::start(Lane& lane, size_t first) {
    const bool wantsThread = model_.lanes.size() > 1;
    enqueueAfterRunningTask(*lane.stream, wantsThread);
    const std::lock_guard lock(modelMutex());
    for (size_t index = first; index < lane.steps.size(); ++index) {
        const Step& step = lane.steps[index];
        if (step.isDisabled) continue;
        lane.stream->enqueuePartOf(
            whole_, {.api = step.task.api, .run = [this, &step] { perform(step); }, .kind = step.task.kind},
            wantsThread);
        if (step.mayEndLane) break;
    }
}

// An update may replace the step's work until its turn comes.
void Replay::perform(const Step& step) {
    Task& task = *runningTask();
    task.stop = whole_.stop;
    if (task.stop.stop_requested()) return;
    std::unique_lock lock(modelMutex());
    const Task work = step.task;
    lock.unlock();
    task.api = work.api;
    task.frames = work.frames;
    const Call call(work.api, work.frames[0]);
    step.steer ? step.steer(*this) : work.run();
}

// A lane may start others, and itself again.
void Replay::awaitLanes() const {
    for (Ticket before = 0, queued = 1; before != queued;) {
        before = std::exchange(queued, 0);
        for (const Lane& lane : model_.lanes) {
            const Ticket last = lane.stream->lastTicket();
            lane.stream->wait(last);
            queued += last;
        }
    }
}

void Replay::noteEnd() { knownAtEnd_ = runningTask()->place->tell(); }

const Record* Replay::externalRecordOf(const Event& event) const {
    const auto found = externals_.find(&event);
    return found != externals_.end() ? &found->second : nullptr;
}

void transferOn(Stream& accessor, const Transfer& transfer) {
    const Task& task = *runningTask();
    enqueueAfterRunningTask(accessor, false);
    accessor.enqueuePartOf(task, controlTask([transfer] { performKept(transfer); }), false);
    accessor.wait(accessor.lastTicket());
    task.place->learn(accessor.place.tell());
    if (Outcome failure = accessor.takeFailure()) throw std::move(*failure);
}

void awaitReplays(Model& model) {
    requireMayWait();
    const std::lock_guard turn(model.turnMutex);
    if (!model.lastReplay || model.lastReplay->reached()) return;
    if (model.lastReplay->stream->staysOverdue()) refuse(ACL_ERROR_RT_MODEL_RUNNING, "the model is still running");
    model.lastReplay->wait();
}

}  // namespace belay::runtime

using namespace belay::runtime;

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
    return guarded([&] {
        const std::shared_ptr<Model> model = findModel(modelRI);
        const std::shared_ptr<Stream> queue = findStreamToSubmit(stream);
        requireNotCapturing(*queue);
        if (queue->recorder())
            refuse(ACL_ERROR_RT_PARAM_INVALID, "a model cannot run on a persistent stream, or on one that is updating");
        queueReplay(model, queue);
    });
}

aclError aclmdlRIExecute(aclmdlRI modelRI, int32_t timeout) {
    return guarded([&] {
        const Deadline deadline = deadlineAfter(timeout);
        if (timeout == 0) refuse(ACL_ERROR_RT_PARAM_INVALID, "the timeout is 0, but must be -1 or positive");
        const std::shared_ptr<Model> model = findModel(modelRI);
        if (model->kind != Model::Kind::Built) {
            refuseAloud(ACL_ERROR_RT_PARAM_INVALID, "a captured model runs only on a stream",
                        "use aclmdlRIExecuteAsync");
        }
        queueReplay(model, model->ownStream);
        synchronize(*model->ownStream, deadline);
    });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
    return guarded([&] {
        const std::shared_ptr<Model> model = findModel(modelRI);
        if (model->kind == Model::Kind::Branch)
            refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a branch is destroyed with its model");
        std::unique_lock lock(modelMutex());
        if (model->isCapturing()) refuse(ACL_ERROR_RT_MODEL_CAPTURED, "the model is still being captured");
        lock.unlock();
        awaitReplays(*model);
        model->destroy();
    });
}

aclError aclmdlRIAbort(aclmdlRI /*modelRI*/) {
    return guarded([] { refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay cannot abort a model"); });
}
