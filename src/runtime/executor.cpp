#include "runtime/executor.h"

#include <algorithm>
#include <cstring>

#include "runtime/context.h"
#include "runtime/handle_table.h"
#include "runtime/memory.h"
#include "runtime/overlap.h"
#include "runtime/process.h"
#include "runtime/undefined_bytes.h"

namespace belay::runtime {
namespace {

using Role = Operand::Role;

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

// For the last tensor, of which the job writes every element.
void prepareOutput(std::span<const Tensor> tensors) {
    const Tensor& out = tensors.back();
    const auto isRead = [&](const Tensor& other) { return overlap(out, other); };
    if (out.offset != 0 || !out.contiguous() || isTiled(out.storageFormat)) return;
    if (std::ranges::none_of(tensors.first(tensors.size() - 1), isRead))
        prepareToOverwrite(out.data, *out.extentBytes());
}

Outcome runJob(const Plan& plan, std::span<const Tensor> tensors, std::span<std::byte> workspace) {
    for (size_t index = 0; index < tensors.size(); ++index) {
        const Tensor& tensor = tensors[index];
        if (Outcome failure = checkInDeviceMemory(plan.operands[index].name, tensor.data, *tensor.extentBytes()))
            return failure;
    }
    if (Outcome failure = checkInDeviceMemory("the workspace", workspace.data(), workspace.size())) return failure;
    for (size_t index = 0; index < tensors.size(); ++index) {
        const Operand& operand = plan.operands[index];
        operand.role == Role::Input ? checkOperatorInput(operand, tensors[index]) : noteOperatorOutput(tensors[index]);
    }
    if (!tensors.empty() && plan.operands.back().role == Role::Output) prepareOutput(tensors);
    return plan.job(tensors, workspace);
}

// The plan's tensors at their present addresses.
std::vector<Tensor> tensorsOf(const Plan& plan) {
    std::vector<Tensor> tensors;
    tensors.reserve(plan.operands.size());
    for (const Operand& operand : plan.operands) {
        Tensor& tensor = tensors.emplace_back(operand.descriptor);
        if (operand.source) tensor.data = operand.source->data;
    }
    return tensors;
}

// A tensor whose address is not set yet passes.
aclnnStatus checkOutputsApart(const Plan& plan, std::span<const Tensor> tensors) {
    for (size_t out = 0; out < tensors.size(); ++out) {
        if (plan.operands[out].role != Role::Output || tensors[out].data == nullptr) continue;
        for (size_t other = 0; other < out; ++other) {
            const InPlace rule = plan.operands[other].role == Role::Input ? plan.inPlace : InPlace::Never;
            if (rule == InPlace::Freely || tensors[other].data == nullptr) continue;
            if (rule == InPlace::SameElements && sameElements(tensors[out], tensors[other])) continue;
            if (!overlap(tensors[out], tensors[other])) continue;
            return refuse(ACLNN_ERR_PARAM_INVALID, "{}: {} shares memory with {}, but they must not overlap{}",
                          plan.name, plan.operands[out].name, plan.operands[other].name,
                          rule == InPlace::SameElements ? " unless they coincide element for element" : "");
        }
    }
    return ACLNN_SUCCESS;
}

aclnnStatus checkWorkspaceApart(const Plan& plan, std::span<const Tensor> tensors, void* workspace) {
    if (plan.workspaceBytes == 0) return ACLNN_SUCCESS;
    const Tensor scratch = bytesAt(workspace, plan.workspaceBytes);
    for (size_t index = 0; index < tensors.size(); ++index) {
        if (!overlap(scratch, tensors[index])) continue;
        return refuse(ACLNN_ERR_PARAM_INVALID, "{}: the workspace shares memory with {}, but they must not overlap",
                      plan.name, plan.operands[index].name);
    }
    return ACLNN_SUCCESS;
}

// `index` counts the operands of one role, or all of them. Some of the vendor's executors go by the index and others by
// the tensor, so the two must agree.
aclnnStatus setAddress(const char* api, aclOpExecutor* handle, std::optional<Role> role, size_t index,
                       aclTensor* tensor, void* address) {
    const std::shared_ptr<Executor> found = executors().find(handle);
    if (!found) return refuseUnknown(ACLNN_ERR_INNER_NULLPTR, api, handle);
    if (tensor == nullptr) return refuse(ACLNN_ERR_INNER_NULLPTR, "{}: the tensor is null", api);
    const Plan& plan = found->plan;
    const char* noun = !role ? "tensor" : role == Role::Input ? "input" : "output";
    size_t count = 0;
    for (const Operand& operand : plan.operands) {
        if ((role && operand.role != role) || count++ != index) continue;
        if (operand.source.get() != tensor) {
            return refuse(ACLNN_ERR_PARAM_INVALID,
                          "{}: {} {} of {} is {}, but the tensor is not the one that the first phase took for it", api,
                          noun, index, plan.name, operand.name);
        }
        tensor->data = address;
        return ACLNN_SUCCESS;
    }
    return refuse(ACLNN_ERR_PARAM_INVALID, "{}: index is {}, but {} has {} {}{}", api, index, plan.name, count, noun,
                  count == 1 ? "" : "s");
}

}  // namespace

aclnnStatus makeExecutor(Plan plan, uint64_t* workspaceSize, aclOpExecutor** executor) {
    if (workspaceSize == nullptr || executor == nullptr) {
        return refuse(ACLNN_ERR_PARAM_NULLPTR, "{}: {} is null", plan.name,
                      executor == nullptr ? "executor" : "workspaceSize");
    }
    for (const Operand& operand : plan.operands) {
        if (operand.descriptor.extentBytes()) continue;
        return refuse(ACLNN_ERR_PARAM_INVALID,
                      "{}: {} has a negative or oversized dimension, stride or offset, or a type without a size",
                      plan.name, operand.name);
    }
    if (const aclnnStatus status = checkOutputsApart(plan, tensorsOf(plan))) return status;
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

    std::vector<Tensor> tensors = tensorsOf(plan);
    if (const aclnnStatus status = checkOutputsApart(plan, tensors)) return status;
    if (const aclnnStatus status = checkWorkspaceApart(plan, tensors, workspace)) return status;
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
    noteWorkFailed();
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

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return setAddress(__func__, executor, std::nullopt, index, tensor, addr);
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return setAddress(__func__, executor, Role::Input, index, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return setAddress(__func__, executor, Role::Output, index, tensor, addr);
}
