// Questions about a model and its tasks, and the pictures of it for debugging.
#include <fstream>

#include "runtime/context.h"
#include "runtime/model/replay.h"

using namespace belay::runtime;

namespace {

constexpr size_t kLongestName = 512;

// With a null array the caller asks only for the count.
void answerWithList(const std::vector<void*>& items, void** array, uint32_t* count) {
    const uint32_t room = std::exchange(*required(count, "the count"), items.size());
    if (array == nullptr) return;
    if (room < items.size())
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the array holds {}, but there are {}", room, items.size());
    std::ranges::copy(items, array);
}

const char* labelOf(const Step& step) { return step.task.kernel != nullptr ? step.task.kernel : step.task.api; }

const char* typeNameOf(const Step& step) {
    constexpr const char* kByKind[] = {"KERNEL", "COPY", "HOST_FUNCTION", "CONTROL"};
    constexpr const char* kOfEvents[] = {"EVENT_RECORD", "EVENT_WAIT", "EVENT_RESET"};
    return step.type >= ACL_MODEL_RI_TASK_EVENT_RECORD ? kOfEvents[step.type - ACL_MODEL_RI_TASK_EVENT_RECORD]
                                                       : kByKind[static_cast<int>(step.task.kind)];
}

// In the trace format of Chrome, where each task takes one slot in the order of the calls.
std::string traceOf(const Model& model, bool showsArguments) {
    std::string text;
    for (size_t lane = 0; lane < model.lanes.size(); ++lane) {
        for (const Step& step : model.lanes[lane].steps) {
            std::string arguments;
            for (const char byte : step.task.arguments) arguments += fmt::format("{:02x}", static_cast<uint8_t>(byte));
            text += fmt::format(
                R"({0}  {{"name": "{1}", "ph": "X", "pid": "model {2}", "tid": "stream {3}", "ts": {4}, "dur": 1, )"
                R"("args": {{"Model Id": {2}, "Stream Id": {3}, "Task Id": {4}, "Task Type": "{5}"{6}}}}})",
                text.empty() ? "" : ",\n", labelOf(step), model.id, lane, step.number, typeNameOf(step),
                showsArguments && !arguments.empty() ? fmt::format(R"(, "Kernel Args": "{}")", arguments) : "");
        }
    }
    return "[\n" + text + "\n]\n";
}

// The body runs with the mutex held.
template <typename Body>
aclError withModel(aclmdlRI handle, const Body& body, const char* api = __builtin_FUNCTION(),
                   void* site = __builtin_return_address(0)) {
    const auto locked = [&] {
        const std::shared_ptr<Model> model = findPart<Model>(handle, "the model");
        const std::lock_guard lock(modelMutex());
        body(*model);
    };
    return guarded(locked, ACL_ERROR_RT_MEMORY_ALLOCATION, api, site);
}

void refuseTaskParameters() {
    refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
           "Belay does not expose a task's parameters; replace the task with aclmdlRICaptureTaskUpdateBegin");
}

}  // namespace

aclError aclmdlRISetName(aclmdlRI modelRI, const char* name) {
    return withModel(modelRI, [&](Model& model) { model.name = required(name, "name"); });
}

aclError aclmdlRIGetName(aclmdlRI modelRI, uint32_t maxLen, char* name) {
    return withModel(modelRI, [&](const Model& model) {
        const std::string shown = model.name.substr(0, kLongestName);
        if (maxLen <= shown.size())
            refuse(ACL_ERROR_RT_PARAM_INVALID, "maxLen is {}, but the name needs {}", maxLen, shown.size() + 1);
        std::memcpy(required(name, "name"), shown.c_str(), shown.size() + 1);
    });
}

aclError aclmdlRIGetId(aclmdlRI modelRI, uint32_t* modelRIId) {
    return withModel(modelRI, [&](const Model& model) { *required(modelRIId, "modelRIId") = model.id; });
}

aclError aclmdlRIDestroyRegisterCallback(aclmdlRI modelRI, aclrtCallback func, void* userData) {
    return withModel(modelRI, [&](Model& model) {
        if (std::ranges::count(model.destroyCallbacks, func, &std::pair<aclrtCallback, void*>::first) != 0)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the function is registered already");
        model.destroyCallbacks.emplace_back(required(func, "func"), userData);
    });
}

aclError aclmdlRIDestroyUnregisterCallback(aclmdlRI modelRI, aclrtCallback func) {
    return withModel(modelRI, [&](Model& model) {
        if (std::erase_if(model.destroyCallbacks, [&](const auto& entry) { return entry.first == func; }) == 0)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the function is not registered");
    });
}

aclError aclmdlRIDebugPrint(aclmdlRI modelRI) {
    return withModel(modelRI, [&](const Model& model) {
        for (size_t lane = 0; lane < model.lanes.size(); ++lane) {
            for (const Step& step : model.lanes[lane].steps) {
                fmt::print(stderr, "belay: device 0, model {}, stream {}, task {}: {} {}\n", model.id, lane,
                           step.number, typeNameOf(step), labelOf(step));
            }
        }
    });
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI modelRI, const char* path, uint32_t flags) {
    return withModel(modelRI, [&](const Model& model) {
        if (flags > ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "flags is {}, but must be 0 or 1", flags);
        std::ofstream file(required(path, "path"));
        if (!file) refuse(ACL_ERROR_RT_FILE_OPEN, "cannot open {}: {}", path, std::strerror(errno));
        if (!(file << traceOf(model, flags == ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE) << std::flush))
            refuse(ACL_ERROR_RT_FILE_WRITE, "cannot write {}: {}", path, std::strerror(errno));
    });
}

aclError aclmdlRIGetStreams(aclmdlRI modelRI, aclrtStream* streams, uint32_t* numStreams) {
    return withModel(modelRI, [&](const Model& model) {
        std::vector<void*> handles;
        for (const Lane& lane : model.lanes) {
            if (lane.handle != nullptr) handles.push_back(lane.handle);
        }
        answerWithList(handles, streams, numStreams);
    });
}

aclError aclmdlRIGetTasksByStream(aclrtStream stream, aclmdlRITask* tasks, uint32_t* numTasks) {
    return guarded([&] {
        std::shared_ptr<LaneRecorder> recorder = HandleTable<LaneRecorder>::instance().find(stream);
        if (!recorder) recorder = LaneRecorder::of(*findStream(stream));
        if (!recorder) refuse(ACL_ERROR_RT_STREAM_MODEL, "the stream is not one of a model");
        const std::lock_guard lock(modelMutex());
        std::vector<void*> handles;
        for (Step& step : recorder->lane.steps) {
            if (step.handle == nullptr)
                step.handle = recorder->model->addHandle(std::shared_ptr<Step>(recorder->model, &step));
            handles.push_back(step.handle);
        }
        answerWithList(handles, tasks, numTasks);
    });
}

aclError aclmdlRITaskGetType(aclmdlRITask task, aclmdlRITaskType* type) {
    return guarded([&] { *required(type, "type") = findPart<Step>(task, "the task")->type; });
}

aclError aclmdlRITaskGetSeqId(aclmdlRITask task, uint32_t* id) {
    return guarded([&] { *required(id, "id") = findPart<Step>(task, "the task")->number; });
}

aclError aclmdlRITaskDisable(aclmdlRITask task) {
    return guarded([&] {
        const std::shared_ptr<Step> step = findPart<Step>(task, "the task");
        const std::lock_guard lock(modelMutex());
        if (step->task.kind == Task::Kind::Control)
            refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay disables only kernels, copies and host functions");
        step->willBeDisabled = true;
    });
}

aclError aclmdlRIUpdate(aclmdlRI modelRI) {
    return guarded([&] {
        const std::shared_ptr<Model> model = findModel(modelRI);
        awaitReplays(*model);
        const std::lock_guard lock(modelMutex());
        if (model->isCapturing()) refuse(ACL_ERROR_RT_MODEL_CAPTURED, "the model is still being captured");
        for (Lane& lane : model->lanes) {
            for (Step& step : lane.steps) step.isDisabled |= step.willBeDisabled;
        }
    });
}

aclError aclmdlRITaskGetParams(aclmdlRITask /*task*/, aclmdlRITaskParams* /*params*/) {
    return guarded([] { refuseTaskParameters(); });
}

aclError aclmdlRITaskSetParams(aclmdlRITask /*task*/, aclmdlRITaskParams* /*params*/) {
    return guarded([] { refuseTaskParameters(); });
}

aclError aclmdlRIKernelTaskGetAttribute(aclmdlRITask /*task*/, aclrtLaunchKernelAttrId /*attrId*/,
                                        aclrtLaunchKernelAttrValue* /*attrValue*/) {
    return guarded([] { refuseTaskParameters(); });
}
