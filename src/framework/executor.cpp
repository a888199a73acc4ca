#include "framework/executor.h"

#include <algorithm>
#include <cstring>

#include "framework/operand_bytes.h"
#include "framework/overlap.h"
#include "framework/values.h"
#include "runtime/context.h"
#include "runtime/handle_table.h"
#include "runtime/memory.h"
#include "runtime/process.h"
#include "runtime/undefined_bytes.h"

namespace belay::framework {
namespace {

using Role = Operand::Role;

// What an aclOpExecutor handle stands for. Queued work shares it, and reads only the plan.
struct Executor {
    Plan plan;
    std::atomic<bool> repeatable = false;
};

HandleTable<Executor>& executors() { return HandleTable<Executor>::instance(); }

std::shared_ptr<Executor> findExecutor(aclOpExecutor* handle, aclnnStatus code = ACLNN_ERR_INNER_NULLPTR) {
    if (auto found = executors().find(required(handle, "the executor", code))) return found;
    refuseDead(code, "the executor no longer exists; phase 2 destroys one that was not made repeatable",
               executors().endingOf(handle), "aclDestroyAclOpExecutor");
}

// For the last tensor, of which the job writes every element.
void prepareOutput(std::span<const Tensor> tensors) {
    const Tensor& out = tensors.back();
    const auto isRead = [&](const Tensor& other) { return overlap(out, other); };
    if (out.offset != 0 || !out.contiguous() || isTiled(out.storageFormat)) return;
    if (std::ranges::none_of(tensors.first(tensors.size() - 1), isRead))
        prepareToOverwrite(out.data, *out.extentBytes());
}

void runJob(const Plan& plan, std::vector<Tensor> tensors, std::span<std::byte> workspace) {
    const OnDevice onDevice(*plan.device);
    for (size_t index = 0; index < tensors.size(); ++index) {
        Tensor& tensor = tensors[index];
        checkInDeviceMemory(plan.operands[index].name, tensor.data, *tensor.extentBytes());
        tensor.data = device::withoutTag(tensor.data);
    }
    checkInDeviceMemory("the workspace", workspace.data(), workspace.size());
    workspace = {device::withoutTag(workspace.data()), workspace.size()};
    if (plan.isUsersKernel) return plan.job(tensors, workspace);
    noteOperatorUses(plan, tensors, workspace);
    for (size_t index = 0; index < tensors.size(); ++index) {
        const Operand& operand = plan.operands[index];
        operand.role == Role::Input ? checkOperatorInput(operand, tensors[index]) : noteOperatorOutput(tensors[index]);
    }
    if (!tensors.empty() && plan.operands.back().role == Role::Output) prepareOutput(tensors);
    plan.job(tensors, workspace);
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
void checkOutputsApart(const Plan& plan, std::span<const Tensor> tensors) {
    for (size_t out = 0; !plan.isUsersKernel && out < tensors.size(); ++out) {
        if (plan.operands[out].role != Role::Output || tensors[out].data == nullptr) continue;
        for (size_t other = 0; other < out; ++other) {
            const InPlace rule = plan.operands[other].role == Role::Input ? plan.inPlace : InPlace::Never;
            if (rule == InPlace::Freely || tensors[other].data == nullptr) continue;
            if (rule == InPlace::SameElements && sameElements(tensors[out], tensors[other])) continue;
            if (!overlap(tensors[out], tensors[other])) continue;
            refuse(ACLNN_ERR_PARAM_INVALID, "{} shares memory with {}, but they must not overlap{}",
                   plan.operands[out].name, plan.operands[other].name,
                   rule == InPlace::SameElements ? " unless they coincide element for element" : "");
        }
    }
}

void checkWorkspaceApart(const Plan& plan, std::span<const Tensor> tensors, void* workspace) {
    if (plan.workspaceBytes == 0) return;
    const Tensor scratch = bytesAt(workspace, plan.workspaceBytes);
    for (size_t index = 0; index < tensors.size(); ++index) {
        if (!overlap(scratch, tensors[index])) continue;
        refuse(ACLNN_ERR_PARAM_INVALID, "the workspace shares memory with {}, but they must not overlap",
               plan.operands[index].name);
    }
}

// `index` counts the operands of one role, or all of them. Some of the vendor's executors go by the index and others by
// the tensor, so the two must agree.
void setAddress(aclOpExecutor* handle, std::optional<Role> role, size_t index, aclTensor* tensor, void* address) {
    const std::shared_ptr<Executor> found = findExecutor(handle);
    if (tensor == nullptr) refuse(ACLNN_ERR_INNER_NULLPTR, "the tensor is null");
    const Plan& plan = found->plan;
    const char* noun = !role ? "tensor" : role == Role::Input ? "input" : "output";
    size_t count = 0;
    for (const Operand& operand : plan.operands) {
        if ((role && operand.role != role) || count++ != index) continue;
        if (operand.source.get() != tensor) {
            refuse(ACLNN_ERR_PARAM_INVALID,
                   "{} {} of {} is {}, but the tensor is not the one that the first phase took for it", noun, index,
                   plan.name, operand.name);
        }
        tensor->data = address;
        return;
    }
    refuse(ACLNN_ERR_PARAM_INVALID, "index is {}, but {} has {} {}{}", index, plan.name, count, noun,
           count == 1 ? "" : "s");
}

void setListedAddress(aclOpExecutor* handle, std::optional<Role> role, size_t parameter, size_t member,
                      const aclTensorList* list, void* address) {
    const std::shared_ptr<Executor> found = findExecutor(handle);
    const auto members = share(*required(list, "the list", ACLNN_ERR_INNER_NULLPTR));
    if (member >= members->values.size())
        refuse(ACLNN_ERR_PARAM_INVALID, "relativeIndex is {}, but the list has {} tensors", member,
               members->values.size());
    const Plan& plan = found->plan;
    const bool isNamed = std::ranges::any_of(plan.operands, [&](const Operand& operand) {
        const size_t before = !role && operand.role == Role::Output ? plan.inputParameters : 0;
        return operand.list == list && operand.role == role.value_or(operand.role) &&
               before + operand.parameterIndex == parameter;
    });
    if (!isNamed)
        refuse(ACLNN_ERR_PARAM_INVALID, "the first phase of {} did not take this list for parameter {}", plan.name,
               parameter);
    const_cast<aclTensor&>(*share(*members->values[member])).data = address;
}

void submit(const std::shared_ptr<const Executor>& executor, std::span<std::byte> workspace, aclrtStream stream,
            const Frames& frames) {
    const Plan& plan = executor->plan;
    std::vector<Tensor> tensors = tensorsOf(plan);
    checkOutputsApart(plan, tensors);
    checkWorkspaceApart(plan, tensors, workspace.data());
    session().verdict.noteOperator();
    try {
        findStreamToSubmit(stream)->submit({.api = plan.name,
                                            .frames = frames,
                                            .usesMemory = true,
                                            .run = [executor, tensors = std::move(tensors), workspace]() mutable {
                                                runJob(executor->plan, std::move(tensors), workspace);
                                            }});
    } catch (Failure& failure) {
        failure.code = ACLNN_ERR_RUNTIME_ERROR;
        throw;
    }
}

}  // namespace

void makeExecutor(Plan plan, uint64_t* workspaceSize, aclOpExecutor** executor) {
    required(executor, "executor", ACLNN_ERR_PARAM_NULLPTR);
    required(workspaceSize, "workspaceSize", ACLNN_ERR_PARAM_NULLPTR);
    for (const Operand& operand : plan.operands) {
        if (operand.descriptor.extentBytes()) continue;
        refuse(ACLNN_ERR_PARAM_INVALID,
               "{} has a negative or oversized dimension, stride or offset, or a type without a size", operand.name);
    }
    checkOutputsApart(plan, tensorsOf(plan));
    *workspaceSize = plan.workspaceBytes;
    const auto made = std::make_shared<Executor>();
    made->plan = std::move(plan);
    *executor = static_cast<aclOpExecutor*>(executors().add(made));
}

aclnnStatus runExecutor(const char* name, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                        aclrtStream stream) {
    const Frames frames = callerFrames();
    const auto run = [&] {
        const std::shared_ptr<Executor> found = findExecutor(executor, ACLNN_ERR_PARAM_NULLPTR);
        if (!found->repeatable) executors().remove(executor);
        const Plan& plan = found->plan;
        if (workspaceSize > 0 && workspace == nullptr)
            refuse(ACLNN_ERR_PARAM_NULLPTR, "the workspace is null, but its size is {}", workspaceSize);
        if (!plan.runsUnderAnyName && std::strcmp(name, plan.name) != 0)
            refuse(ACLNN_ERR_PARAM_INVALID, "the executor was made for {}", plan.name);
        if (workspaceSize < plan.workspaceBytes)
            refuse(ACLNN_ERR_PARAM_INVALID, "the workspace has {} bytes, but needs {}", workspaceSize,
                   plan.workspaceBytes);
        if (plan.job) submit(found, {static_cast<std::byte*>(workspace), plan.workspaceBytes}, stream, frames);
        if (!plan.afterwards) return;
        synchronize(*findStream(stream));
        plan.afterwards();
    };
    return guardedAclnn(run, name);
}

void runLater(Plan plan, aclrtStream stream) {
    const auto executor = std::make_shared<Executor>();
    executor->plan = std::move(plan);
    submit(executor, {}, stream, callerFrames());
}

void runAndWait(Plan plan, aclrtStream stream) {
    const auto executor = std::make_shared<Executor>();
    executor->plan = std::move(plan);
    submit(executor, {}, stream, callerFrames());
    synchronize(*findStream(stream));
}

void checkInDeviceMemory(const std::string& what, const void* data, uint64_t bytes) {
    const Task& task = *runningTask();
    const auto first = reinterpret_cast<uint64_t>(device::withoutTag(data));
    const auto allocation = MemorySnapshot(task.queuedAt, task.queuedAt).findNear(reinterpret_cast<uint64_t>(data));
    if (bytes == 0 || (allocation && allocation->holds(first, first + bytes))) return;
    const std::string where = allocation
                                  ? fmt::format("offset {} of a device allocation of {} bytes",
                                                static_cast<int64_t>(first - allocation->begin), allocation->requested)
                                  : fmt::format("{}, which is not in a live device allocation", data);
    jobFault(machine::Kind::OutOfBounds, ACL_ERROR_RT_AICORE_EXCEPTION,
             fmt::format("{}: {} takes {} bytes at {}", task.api, what, bytes, where));
}

void jobFault(machine::Kind kind, aclError code, std::string message) {
    noteWorkFailed();
    throw hostFault(kind, runningTask()->api, runningTask()->frames, {code, std::move(message)});
}

}  // namespace belay::framework

using namespace belay::framework;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
    return guardedAclnn([&] { findExecutor(executor)->repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
    return guardedAclnn([&] {
        findExecutor(executor);
        executors().remove(executor);
    });
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return guardedAclnn([&] { setAddress(executor, std::nullopt, index, tensor, addr); });
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return guardedAclnn([&] { setAddress(executor, Role::Input, index, tensor, addr); });
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
    return guardedAclnn([&] { setAddress(executor, Role::Output, index, tensor, addr); });
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList* tensors, void* addr) {
    return guardedAclnn([&] { setListedAddress(executor, std::nullopt, irIndex, relativeIndex, tensors, addr); });
}

aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                         aclTensorList* tensors, void* addr) {
    return guardedAclnn([&] { setListedAddress(executor, Role::Input, irIndex, relativeIndex, tensors, addr); });
}

aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                          aclTensorList* tensors, void* addr) {
    return guardedAclnn([&] { setListedAddress(executor, Role::Output, irIndex, relativeIndex, tensors, addr); });
}
