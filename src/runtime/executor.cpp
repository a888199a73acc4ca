#include "runtime/executor.h"

#include <cstring>

#include "runtime/context.h"
#include "runtime/handle_table.h"
#include "runtime/memory.h"
#include "runtime/process.h"

namespace belay::runtime {
namespace {

// What an aclOpExecutor handle stands for. Queued work shares it, and reads only the plan.
struct Executor {
    Plan plan;
    std::atomic<bool> repeatable = false;
};

HandleTable<Executor>& executors() { return HandleTable<Executor>::instance(); }

aclnnStatus refuseUnknown(aclnnStatus code, const char* api, const aclOpExecutor* handle) {
    if (handle == nullptr) return refuse(code, "{}: the executor is null", api);
    return refuse(code, "{}: the executor no longer exists; phase 2 destroys one that was not made repeatable", api);
}

Outcome checkInDeviceMemory(const std::string& what, const void* data, uint64_t bytes) {
    const Task& task = *runningTask();
    const auto first = reinterpret_cast<uint64_t>(data);
    const auto allocation = MemorySnapshot(task.queuedAt, task.queuedAt).findNear(first);
    if (bytes == 0 || (allocation && allocation->holds(first, first + bytes))) return std::nullopt;
    const std::string where = allocation
                                  ? fmt::format("offset {} of a device allocation of {} bytes",
                                                static_cast<int64_t>(first - allocation->begin), allocation->requested)
                                  : fmt::format("{}, which is not in a live device allocation", data);
    return jobFault(machine::Kind::OutOfBounds, ACL_ERROR_RT_AICORE_EXCEPTION,
                    fmt::format("{}: {} takes {} bytes at {}", task.api, what, bytes, where));
}

Outcome runJob(const Plan& plan, std::span<const Tensor> tensors, std::span<std::byte> workspace) {
    for (size_t index = 0; index < tensors.size(); ++index) {
        const Tensor& tensor = tensors[index];
        if (Outcome failure =
                checkInDeviceMemory("tensor " + std::to_string(index), tensor.data, *tensor.extentBytes()))
            return failure;
        noteWritten(tensor.data, *tensor.extentBytes());
    }
    if (Outcome failure = checkInDeviceMemory("the workspace", workspace.data(), workspace.size())) return failure;
    return plan.job(tensors, workspace);
}

// The index only matters to operators that keep no tensor objects.
aclnnStatus setAddress(const char* api, aclOpExecutor* handle, aclTensor* tensor, void* address) {
    if (!executors().find(handle)) return refuseUnknown(ACLNN_ERR_INNER_NULLPTR, api, handle);
    if (tensor == nullptr) return refuse(ACLNN_ERR_INNER_NULLPTR, "{}: the tensor is null", api);
    tensor->data = address;
    return ACLNN_SUCCESS;
}

}  // namespace

aclnnStatus makeExecutor(Plan plan, uint64_t* workspaceSize, aclOpExecutor** executor) {
    if (workspaceSize == nullptr || executor == nullptr) {
        return refuse(ACLNN_ERR_PARAM_NULLPTR, "{}: {} is null", plan.name,
                      executor == nullptr ? "executor" : "workspaceSize");
    }
    for (size_t index = 0; index < plan.operands.size(); ++index) {
        if (plan.operands[index].descriptor.extentBytes()) continue;
        return refuse(ACLNN_ERR_PARAM_INVALID,
                      "{}: tensor {} has a negative or oversized dimension, stride or offset, or a type without a size",
                      plan.name, index);
    }
    *workspaceSize = plan.workspaceBytes;
    const auto made = std::make_shared<Executor>();
    made->plan = std::move(plan);
    *executor = static_cast<aclOpExecutor*>(executors().add(made));
    return ACLNN_SUCCESS;
}

aclnnStatus runExecutor(const char* name, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                        aclrtStream stream) try {
    const std::shared_ptr<Executor> found = executors().find(executor);
    if (!found) return refuseUnknown(ACLNN_ERR_PARAM_NULLPTR, name, executor);
    if (!found->repeatable) executors().remove(executor);
    const Plan& plan = found->plan;
    if (workspaceSize > 0 && workspace == nullptr) {
        return refuse(ACLNN_ERR_PARAM_NULLPTR, "{}: the workspace is null, but its size is {}", name, workspaceSize);
    }
    if (std::strcmp(name, plan.name) != 0) {
        return refuse(ACLNN_ERR_PARAM_INVALID, "{}: the executor was made for {}", name, plan.name);
    }
    if (workspaceSize < plan.workspaceBytes) {
        return refuse(ACLNN_ERR_PARAM_INVALID, "{}: the workspace has {} bytes, but needs {}", name, workspaceSize,
                      plan.workspaceBytes);
    }
    if (!plan.job) return ACLNN_SUCCESS;

    std::vector<Tensor> tensors;
    tensors.reserve(plan.operands.size());
    for (const Operand& operand : plan.operands) {
        Tensor& tensor = tensors.emplace_back(operand.descriptor);
        if (operand.source) tensor.data = operand.source->data;
    }
    const std::span scratch(static_cast<std::byte*>(workspace), plan.workspaceBytes);
    const aclError error = submit(stream, {.api = name,
                                           .frames = callerFrames(),
                                           .usesMemory = true,
                                           .run = [found, tensors = std::move(tensors), scratch] {
                                               return runJob(found->plan, tensors, scratch);
                                           }});
    return error == ACL_SUCCESS ? ACLNN_SUCCESS : ACLNN_ERR_RUNTIME_ERROR;
} catch (const std::exception& error) {
    return refuseException(name, error, ACL_ERROR_BAD_ALLOC);
}

Failure jobFault(machine::Kind kind, aclError code, std::string message) {
    const Task* task = runningTask();
    if (task == nullptr) return hostFault(kind, "", callerFrames(), {code, std::move(message)});
    return hostFault(kind, task->api, task->frames, {code, std::move(message)});
}

}  // namespace belay::runtime

using namespace belay::runtime;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
    const auto found = executors().find(executor);
    if (!found) return refuseUnknown(ACLNN_ERR_INNER_NULLPTR, __func__, executor);
    found->repeatable = true;
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
    return executors().remove(executor) ? ACLNN_SUCCESS : refuseUnknown(ACLNN_ERR_INNER_NULLPTR, __func__, executor);
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* addr) {
    return setAddress(__func__, executor, tensor, addr);
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* addr) {
    return setAddress(__func__, executor, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t /*index*/, aclTensor* tensor, void* addr) {
    return setAddress(__func__, executor, tensor, addr);
}
