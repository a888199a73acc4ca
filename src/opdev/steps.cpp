// Runs the steps of a finished executor as one job.
#include "belay/device_pointer.h"
#include "framework/operand_bytes.h"
#include "framework/project/job_memory.h"
#include "opdev/recording.h"

namespace belay::opdev {
namespace {

using Role = Operand::Role;

// Where a storage lies in each run.
struct Place {
    enum class Kind : uint8_t { Operand, Address, Block };

    Kind kind = Kind::Block;
    size_t operand = 0;
    void* address = nullptr;
    int64_t offset = 0;
    uint64_t bytes = 0;
    std::vector<std::byte> constant = {};
};

struct StepsJob {
    Recording recording;
    std::vector<Place> places = {};
    std::vector<std::vector<size_t>> placesOfSteps = {};

    // Each temporary is an allocation of its own, so that the checker sees an overrun of it.
    std::vector<void*> addressesFor(std::span<const Tensor> operands, project::JobMemory& memory) const {
        constexpr uint64_t kBlockBytes = 32;
        std::vector<void*> addresses;
        for (const Place& place : places) {
            const uint64_t bytes = Ops::Base::CeilAlign(std::max<uint64_t>(place.bytes, 1), kBlockBytes);
            if (place.kind != Place::Kind::Block) {
                addresses.push_back(place.kind == Place::Kind::Operand ? operands[place.operand].data : place.address);
            } else if (place.constant.empty()) {
                addresses.push_back(memory.allocate(bytes));
            } else {
                addresses.push_back(memory.upload(place.constant.data(), place.constant.size(), bytes));
            }
        }
        return addresses;
    }

    void operator()(std::span<const Tensor> operands, std::span<std::byte> workspace) const {
        project::JobMemory memory;
        const std::vector<void*> addresses = addressesFor(operands, memory);
        for (size_t index = 0; index < recording.steps.size() && !runtime::runningTask()->nestedFailure; ++index) {
            const framework::Plan& step = recording.steps[index];
            std::vector<Tensor> tensors;
            for (const size_t place : placesOfSteps[index]) {
                const Operand& operand = step.operands[tensors.size()];
                Tensor& tensor = tensors.emplace_back(operand.descriptor);
                tensor.offset += places[place].offset;
                const bool isCallers = places[place].kind != Place::Kind::Block;
                if (isCallers) framework::checkInDeviceMemory(operand.name, addresses[place], *tensor.extentBytes());
                tensor.data = device::withoutTag(addresses[place]);
                if (step.isUsersKernel) continue;
                if (isCallers) framework::noteTensorUse(tensor, operand.role);
                operand.role == Role::Input ? framework::checkOperatorInput(operand, tensor)
                                            : framework::noteOperatorOutput(tensor);
            }
            step.job(tensors, workspace.first(step.workspaceBytes));
        }
    }
};

// The steps have their own descriptors, and take only the address.
Operand& addOperand(framework::Plan& plan, Role role, const aclTensor* tensor) {
    return plan.operands.emplace_back(role, role == Role::Input ? "an input" : "an output", tensor,
                                      Tensor{.dataType = ACL_UINT8, .viewShape = {0}, .strides = {1}});
}

void addParameters(framework::Plan& plan, Role role, const std::vector<TensorParameter>& parameters) {
    for (size_t index = 0; index < parameters.size(); ++index) {
        for (const aclTensor* tensor : parameters[index].tensors) {
            if (tensor == nullptr) continue;
            Operand& operand = addOperand(plan, role, tensor);
            operand.list = parameters[index].list;
            operand.parameterIndex = index;
        }
    }
}

Place placeOf(const Storage& storage, framework::Plan& plan) {
    if (storage.isTemporary || storage.isOnHost) return {.offset = storage.offset, .constant = storage.hostValues};
    if (storage.owner == nullptr)
        return {.kind = Place::Kind::Address, .address = storage.address, .offset = storage.offset};
    const auto sourceOf = [](const Operand& operand) { return operand.source.get(); };
    const size_t index = std::ranges::find(plan.operands, storage.owner, sourceOf) - plan.operands.begin();
    if (index == plan.operands.size()) addOperand(plan, Role::Output, storage.owner);
    return {.kind = Place::Kind::Operand, .operand = index, .offset = storage.offset};
}

}  // namespace

framework::Plan planOf(Recording recording, const KernelCall& call) {
    framework::Plan plan = {.name = recording.api,
                            .operands = {},
                            .job = {},
                            .isUsersKernel = true,
                            .inputParameters = call.inputs.size(),
                            .runsUnderAnyName = true};
    addParameters(plan, Role::Input, call.inputs);
    addParameters(plan, Role::Output, call.outputs);
    StepsJob job = {std::move(recording)};
    std::map<const Storage*, size_t> known;
    for (const framework::Plan& step : job.recording.steps) {
        std::vector<size_t>& own = job.placesOfSteps.emplace_back();
        for (const Operand& operand : step.operands) {
            const Storage& storage = storageOf(operand.source.get());
            if (storage.offset < 0) project::refuse("the storage of {} has a negative offset", operand.name);
            const auto [entry, isNew] = known.try_emplace(&storage, job.places.size());
            if (isNew) job.places.push_back(placeOf(storage, plan));
            Place& place = job.places[own.emplace_back(entry->second)];
            place.bytes = std::max(place.bytes, *operand.descriptor.extentBytes() +
                                                    storage.offset * aclDataTypeSize(operand.descriptor.dataType));
        }
        plan.workspaceBytes = std::max(plan.workspaceBytes, step.workspaceBytes);
        if (!step.afterwards) continue;
        plan.afterwards = [before = std::move(plan.afterwards), own = step.afterwards] {
            if (before) before();
            own();
        };
    }
    if (!job.recording.steps.empty()) plan.job = std::move(job);
    return plan;
}

}  // namespace belay::opdev
