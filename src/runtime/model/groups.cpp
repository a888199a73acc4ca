// Task groups: launches of a capture that later ones may replace.
#include "runtime/context.h"
#include "runtime/model/hooks.h"
#include "runtime/model/model.h"
#include "runtime/modules.h"

using namespace belay::runtime;

namespace {

// Each launch on the stream replaces the group's next, when the stream gets that far.
struct Updater final : Recorder {
    Updater(Stream& itsStream, std::shared_ptr<TaskGroup> itsGroup) : stream(itsStream), group(std::move(itsGroup)) {}

    void take(Task task) override {
        if (task.kind != Task::Kind::Compute) {
            refuseAloud(ACL_ERROR_RT_TASK_TYPE_NOT_SUPPORT, "an update holds only kernels and operators",
                        "move line $0 out of the update");
        }
        const size_t index = taken++;
        if (index >= group->steps.size()) {
            refuseAloud(ACL_ERROR_RT_INTERNAL_ERROR,
                        fmt::format("the update has more tasks than the {} of its group", group->steps.size()), "");
        }
        if (task.kernel != nullptr) keepModuleOf(task.kernel);
        stream.enqueue(controlTask([step = group->steps[index], alive = group, task = std::move(task)] {
            const std::lock_guard lock(modelMutex());
            step->task = task;
        }));
    }

    Stream& stream;
    std::shared_ptr<TaskGroup> group;
    std::atomic<size_t> taken = 0;
};

std::shared_ptr<Stream> namedStream(aclrtStream handle) {
    return findStreamToSubmit(required(handle, "stream", ACL_ERROR_RT_PARAM_INVALID));
}

}  // namespace

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream) {
    return guarded([&] {
        const std::shared_ptr<LaneRecorder> recorder = LaneRecorder::ofCapturing(*namedStream(stream));
        const std::lock_guard lock(modelMutex());
        if (recorder->group) refuse(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "the stream has an open task group already");
        recorder->group = std::make_shared<TaskGroup>(TaskGroup{recorder->model});
    });
}

aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp* handle) {
    return guarded([&] {
        *required(handle, "handle") = nullptr;
        const std::shared_ptr<LaneRecorder> recorder = LaneRecorder::ofCapturing(*namedStream(stream));
        const std::lock_guard lock(modelMutex());
        std::shared_ptr<TaskGroup> group = std::exchange(recorder->group, nullptr);
        if (!group) refuse(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "the stream has no open task group");
        if (group->wasInterrupted) {
            refuseAloud(ACL_ERROR_STREAM_TASK_GROUP_INTR, "another stream of the capture took work inside the group",
                        "move that work before or after the group");
        }
        *handle = recorder->model->addHandle(std::move(group));
    });
}

aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp handle) {
    return guarded([&] {
        const std::shared_ptr<Stream> queue = namedStream(stream);
        const std::shared_ptr<TaskGroup> group = findPart<TaskGroup>(handle, "the task group");
        const std::lock_guard lock(modelMutex());
        requireOutsideModels(*queue);
        if (isPersistentStream(stream)) refuse(ACL_ERROR_RT_STREAM_MODEL, "a persistent stream cannot update tasks");
        if (queue->recorder() || group->isBeingUpdated)
            refuse(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "the stream or the group is in an update already");
        queue->setRecorder(std::make_shared<Updater>(*queue, group));
        group->isBeingUpdated = true;
    });
}

aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream) {
    return guarded([&] {
        const std::shared_ptr<Stream> queue = namedStream(stream);
        const std::lock_guard lock(modelMutex());
        requireOutsideModels(*queue);
        const auto updater = std::dynamic_pointer_cast<Updater>(queue->recorder());
        if (!updater) refuse(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "the stream is not updating a task group");
        queue->setRecorder(nullptr);
        updater->group->isBeingUpdated = false;
        if (updater->taken == updater->group->steps.size()) return;
        refuse(ACL_ERROR_RT_INTERNAL_ERROR, "the update had {} tasks, but its group has {}", updater->taken.load(),
               updater->group->steps.size());
    });
}
