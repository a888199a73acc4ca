// Steps that choose among branches, or repeat one, by a value in device memory.
#include "runtime/context.h"
#include "runtime/model/replay.h"

using namespace belay;
using namespace belay::runtime;

namespace {

uint64_t valueOf(const Condition& condition) {
    uint64_t value = 0;
    transferOn(*condition.accessor, {{reinterpret_cast<uint64_t>(&value)}, condition.place, sizeof value});
    return value;
}

void runBranches(const Condition& condition, aclmdlRICondTaskType type) {
    if (type == ACL_MODEL_RI_COND_TYPE_WHILE) {
        while (valueOf(condition) != 0) Replay::run(*condition.branches[0]);
        return;
    }
    const uint64_t value = valueOf(condition);
    const uint64_t index = type == ACL_MODEL_RI_COND_TYPE_SWITCH ? value : value != 0 ? 0 : 1;
    if (index < condition.branches.size()) Replay::run(*condition.branches[index]);
}

void requireBranchCount(int type, uint32_t count) {
    constexpr uint32_t kMost[] = {2, 1, UINT32_MAX};
    if (type < ACL_MODEL_RI_COND_TYPE_IF || type > ACL_MODEL_RI_COND_TYPE_SWITCH)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the type is {}, but must be 0 to 2", type);
    if (count == 0 || count > kMost[type])
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the size is {}, but must be 1 to {}", count, kMost[type]);
}

}  // namespace

aclError aclmdlRICondHandleCreate(aclmdlRI modelRI, uint32_t defaultLaunchValue, aclmdlRICondHandleFlag flag,
                                  aclmdlRICondHandle* handle) {
    return guarded([&] {
        constexpr uint64_t kBlockBytes = 32;
        required(handle, "handle");
        const int assigns = flag;
        if (assigns != 0 && assigns != 1)
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the flag is {}, but must be 0 or 1", assigns);
        const std::shared_ptr<Model> model = findModel(modelRI);
        const std::lock_guard lock(modelMutex());
        if (!model->isCapturing()) refuse(ACL_ERROR_RT_PARAM_INVALID, "the model is not being captured");
        const machine::CallSite site = Call::current().site;
        void* const block = allocate(Location::Device, sizeof(uint64_t), kBlockBytes, site);
        model->atEnd.emplace_back([block] { deallocate(Location::Device, block, Call::current().site); });
        const auto condition = std::make_shared<Condition>(
            Condition{model.get(), tagged(block), Transfer::locate("writes", block, sizeof(uint64_t), 1, 0),
                      assigns == 1 ? std::optional<uint64_t>(defaultLaunchValue) : std::nullopt, model->addStream()});
        std::memset(block, 0, kBlockBytes);
        noteWritten(block, kBlockBytes);
        model->conditions.push_back(condition);
        *handle = model->addHandle(condition);
    });
}

aclError aclmdlRICondHandleGetCondPtr(aclmdlRICondHandle handle, uint64_t** ptr) {
    return guarded([&] {
        required(ptr, "ptr");
        *ptr = static_cast<uint64_t*>(findPart<Condition>(handle, "the condition")->pointer);
    });
}

aclError aclmdlRIAddCondTask(aclmdlRICondTaskParams params, aclrtStream stream, uint32_t flags) {
    return guarded([&] {
        if (flags != 0) refuse(ACL_ERROR_RT_PARAM_INVALID, "flags is {}, but must be 0", flags);
        requireBranchCount(params.type, params.size);
        required(params.modelRIArray, "modelRIArray");
        const std::shared_ptr<Condition> condition = findPart<Condition>(params.handle, "the condition");
        const std::shared_ptr<LaneRecorder> recorder = LaneRecorder::ofCapturing(*findStreamToSubmit(stream));
        const std::lock_guard lock(modelMutex());
        if (condition->model != recorder->model.get() || !condition->branches.empty())
            refuse(ACL_ERROR_RT_PARAM_INVALID, "the condition belongs to another model, or has a task already");
        recorder->add({ACL_MODEL_RI_TASK_DEFAULT,
                       controlTask([condition, type = params.type] { runBranches(*condition, type); })});
        for (aclmdlRI& branch : std::span(params.modelRIArray, params.size))
            branch = condition->branches.emplace_back(Model::create(Model::Kind::Branch))->handle;
    });
}
