#include "framework/project/kernel_plan.h"

#include <set>

#include "belay/kernel_launch.h"
#include "belay/narrow_float.h"
#include "framework/operand_bytes.h"
#include "framework/overlap.h"
#include "framework/project/job_memory.h"
#include "framework/views.h"
#include "runtime/context.h"
#include "runtime/immortal.h"
#include "runtime/memory.h"
#include "runtime/process.h"

namespace belay::project {
namespace {

using framework::Dims;
using framework::Operand;
using framework::Tensor;
using Role = Operand::Role;

// A rank and up to eight sizes.
constexpr size_t kWordsOfShape = 9;

template <typename T>
std::vector<uint8_t> storedBytes(T value) {
    const auto* first = reinterpret_cast<const uint8_t*>(&value);
    return {first, first + sizeof value};
}

std::vector<uint8_t> patternOf(const ops::ScalarVar& value) {
    if (value.type == ops::ScalarType::FLOAT32) return storedBytes(static_cast<float>(value.number));
    if (value.type == ops::ScalarType::FLOAT16) return storedBytes(Half(static_cast<float>(value.number)));
    std::vector<uint8_t> pattern = value.number < 0 ? storedBytes(static_cast<int64_t>(value.number))
                                                    : storedBytes(static_cast<uint64_t>(value.number));
    // The integer types come in pairs, each half as wide as the one before.
    pattern.resize(sizeof(uint64_t) >> (static_cast<uint32_t>(value.type) / 2));
    return pattern;
}

const Dims& storedShapeOf(const Tensor& tensor) {
    return framework::isTiled(tensor.storageFormat) ? tensor.storageShape : tensor.viewShape;
}

uint64_t denseBytesOf(const Tensor& tensor) {
    return (*framework::elementCount(storedShapeOf(tensor)) * uint64_t{framework::bitsOf(tensor.dataType)} + 7) / 8;
}

bool hasGaps(const Tensor& tensor) { return !framework::isTiled(tensor.storageFormat) && !tensor.contiguous(); }

std::byte* firstElementOf(const Tensor& tensor) {
    return static_cast<std::byte*>(tensor.data) + tensor.offset * framework::bitsOf(tensor.dataType) / 8;
}

// With the tag of its block, so that the checker blames an overrun on that block however far it goes.
std::byte* forKernel(void* address) {
    const std::optional<machine::Allocation> block = runtime::findAllocation(address);
    if (!block) return static_cast<std::byte*>(address);
    return static_cast<std::byte*>(runtime::tagged(reinterpret_cast<void*>(block->begin))) +
           (reinterpret_cast<uint64_t>(address) - block->begin);
}

// One parameter of the kernel.
struct Slot {
    const char* name;
    size_t firstTensor = 0;
    size_t tensorCount = 0;
    bool isList = false;
    bool closesGaps = false;
    std::shared_ptr<const std::vector<std::byte>> hostValues = {};
    std::vector<uint8_t> initialPattern = {};
    std::optional<size_t> sameAsInput = {};  // for an output of an input's name
};

struct KernelJob {
    std::vector<Slot> slots = {};
    Tiling tiling;
    size_t tilingCapacity;
    Kernel::Instance instance;
    uint64_t ownWorkspaceBytes = 0;
    // Where the kernel's shapes of outputs go, if it computes any.
    std::shared_ptr<std::vector<uint64_t>> shapes = {};

    void operator()(std::span<const Tensor> given, std::span<std::byte> workspace) const {
        JobMemory memory;
        std::vector<Tensor> tensors(given.begin(), given.end());
        std::vector<void*> pointers;
        pointers.reserve(slots.size() + 3);
        for (const Slot& slot : slots) {
            const std::span own = std::span(tensors).subspan(slot.firstTensor, slot.tensorCount);
            pointers.push_back(slot.sameAsInput ? pointers[*slot.sameAsInput] : place(slot, own, memory));
        }
        void* const shapesOnDevice = shapes ? memory.upload(nullptr, 0, shapes->size() * sizeof(uint64_t)) : nullptr;
        if (shapes) pointers.push_back(forKernel(shapesOnDevice));

        // The system's part comes first, and the kernel gets what follows it.
        std::byte* const system = forKernel(ownWorkspaceBytes != 0 ? memory.allocate(ownWorkspaceBytes)
                                            : workspace.empty()    ? nullptr
                                                                   : workspace.data());
        // On a card it is never null, and kernels return at once if it is. Nothing is mapped in the first page.
        pointers.push_back(system != nullptr ? system + systemWorkspaceBytes() : reinterpret_cast<std::byte*>(512));
        // A kernel may load its largest record before it looks at the key.
        pointers.push_back(forKernel(memory.upload(tiling.data.data(), tiling.data.size(), tilingCapacity)));
        launch(pointers, reinterpret_cast<uint8_t*>(system));

        if (shapes) std::memcpy(shapes->data(), shapesOnDevice, shapes->size() * sizeof(uint64_t));
        for (const Slot& slot : slots) {
            if (!slot.sameAsInput) continue;
            const Slot& input = slots[*slot.sameAsInput];
            for (size_t i = input.firstTensor; i < input.firstTensor + input.tensorCount; ++i) {
                if (tensors[i].data == given[i].data) continue;
                framework::copyView(given[i], tensors[i]);
                framework::noteTensorUse(given[i], Role::Output);
                framework::noteOperatorOutput(given[i]);
            }
        }
    }

    static size_t systemWorkspaceBytes() { return platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize(); }

    void launch(const std::vector<void*>& pointers, uint8_t* systemWorkspace) const {
        const auto extras = std::make_shared<runtime::LaunchExtras>();
        extras->tilingKey = tiling.key;
        extras->type = instance.type;
        extras->isBatched = tiling.isBatched;
        extras->systemWorkspace = systemWorkspace;
        const runtime::KeyedLaunch keyed(extras);
        device::PendingLaunch pending(tiling.blocks);
        pending.begin(tiling.dynamicUbBytes, nullptr);
        instance.call(pointers.data());
        if (extras->keyDiffered && !extras->keyMatched && !runtime::runningTask()->nestedFailure)
            refuse("the kernel has no TILING_KEY_IS branch for the tiling key {}", tiling.key);
    }

    static void* place(const Slot& slot, std::span<Tensor> tensors, JobMemory& memory) {
        if (slot.hostValues) return forKernel(memory.upload(slot.hostValues->data(), slot.hostValues->size()));
        for (Tensor& tensor : tensors) {
            if (slot.closesGaps && hasGaps(tensor)) closeGaps(slot, tensor, memory);
            if (!slot.initialPattern.empty()) fill(tensor, slot.initialPattern);
        }
        if (!slot.isList) return tensors.empty() ? nullptr : forKernel(firstElementOf(tensors[0]));

        // As device::TensorList reads it.
        std::vector<uint64_t> words = {0};
        for (size_t i = 0; i < tensors.size(); ++i) {
            const Dims& shape = storedShapeOf(tensors[i]);
            words.push_back((i == 0 ? tensors.size() : i) << 32 | shape.size());
            words.insert(words.end(), shape.begin(), shape.end());
            if (shape.empty()) words.push_back(UINT32_MAX);
        }
        words[0] = words.size() * sizeof(uint64_t);
        for (const Tensor& tensor : tensors)
            words.push_back(reinterpret_cast<uint64_t>(forKernel(firstElementOf(tensor))));
        return forKernel(memory.upload(words.data(), words.size() * sizeof(uint64_t)));
    }

    static void closeGaps(const Slot& slot, Tensor& view, JobMemory& memory) {
        framework::noteTensorUse(view, Role::Input);
        framework::checkOperatorInput({Role::Input, slot.name, view}, view);
        const Tensor dense = framework::denseLike(view, memory.allocate(denseBytesOf(view)));
        framework::copyView(dense, view);
        runtime::noteWritten(dense.data, denseBytesOf(view));
        view = dense;
    }

    static void fill(const Tensor& output, const std::vector<uint8_t>& pattern) {
        const uint64_t room = *output.extentBytes() - (firstElementOf(output) - static_cast<std::byte*>(output.data));
        const Tensor bytes =
            framework::bytesAt(firstElementOf(output), output.empty() ? 0 : std::min(denseBytesOf(output), room));
        for (int64_t i = 0; i < bytes.viewShape[0]; ++i)
            static_cast<uint8_t*>(bytes.data)[i] = pattern[i % pattern.size()];
        framework::noteTensorUse(bytes, Role::Output);
        framework::noteOperatorOutput(bytes);
    }
};

void reportGaps(const Operand& operand, bool isInput) {
    const runtime::Call& call = runtime::Call::current();
    const runtime::Frames frames = runtime::callerFrames();
    runtime::reportFinding(
        {.severity = machine::Severity::Error,
         .message = fmt::format("{}: {} is not contiguous, but the kernel gets only its first address", call.api,
                                operand.name),
         .fix = isInput ? "give the input AutoContiguous() in the definition, or pass a contiguous tensor"
                        : "pass a contiguous tensor",
         .sites = {{.frames = {call.site, frames[3], frames.back()}, .core = "host"}}});
}

// `declared` is null for an operator without a definition.
Slot slotFor(const Parameter* declared, KernelArgument& argument, framework::Plan& plan, bool closesGaps) {
    Slot slot = {interned(declared != nullptr ? declared->name.data() : "a tensor"), plan.operands.size(), 0,
                 argument.isList};
    slot.hostValues = argument.hostValues;
    if (!argument.tensors.empty() && argument.tensors[0].descriptor.data == nullptr && slot.hostValues) return slot;
    slot.hostValues = nullptr;
    const bool keepsGaps = argument.showsStrides || (declared != nullptr && declared->gaps == Gaps::Kept);
    slot.closesGaps = closesGaps && !keepsGaps;
    slot.tensorCount = argument.tensors.size();
    for (Operand& operand : argument.tensors) {
        const Tensor& tensor = operand.descriptor;
        if (hasGaps(tensor) && slot.closesGaps && framework::bitsOf(tensor.dataType) % 8 != 0)
            refuse("{} is not contiguous, and its elements are not whole bytes", operand.name);
        if (hasGaps(tensor) && !slot.closesGaps && !keepsGaps) reportGaps(operand, operand.role == Role::Input);
        plan.operands.push_back(std::move(operand));
    }
    return slot;
}

void checkTiling(const Tiling& tiling) {
    if (tiling.blocks < 1 || tiling.blocks > machine::kMaxBlocks) {
        runtime::refuse(ACLNN_ERR_INNER_TILING_ERROR,
                        "the tiling function must call SetBlockDim with 1 to {}, but the count is {}",
                        machine::kMaxBlocks, tiling.blocks);
    }
    if (tiling.workspaceSizes.size() > 1) {
        runtime::refuse(ACLNN_ERR_INNER_TILING_ERROR,
                        "the tiling function asks for {} workspaces, but a kernel has one",
                        tiling.workspaceSizes.size());
    }
}

void takeShapes(const std::vector<uint64_t>& words, const std::vector<std::shared_ptr<const aclTensor>>& outputs) {
    // The top bit of the low half only says that the words have 64 bits.
    constexpr uint64_t kRankBits = 0x7FFFFFFF;
    for (size_t i = 0; i < outputs.size(); ++i) {
        const uint64_t* shape = &words[i * kWordsOfShape];
        const uint64_t rank = shape[0] & kRankBits;
        if (rank >= kWordsOfShape)
            refuse("the kernel gives an output {} dimensions, but the most is {}", rank, kWordsOfShape - 1);
        if (!outputs[i]) continue;
        auto& tensor = const_cast<aclTensor&>(*outputs[i]);
        tensor.storageShape = tensor.viewShape = Dims(shape + 1, shape + 1 + rank);
        tensor.strides = framework::contiguousStrides(tensor.viewShape);
    }
}

std::shared_ptr<const std::vector<std::byte>> fetchValues(const Operand& operand) {
    Tensor view = operand.descriptor;
    const auto block = runtime::findAllocation(view.data);
    view.data = device::withoutTag(view.data);
    const auto first = reinterpret_cast<uint64_t>(view.data);
    if (!view.empty() && (!block || !block->holds(first, first + *view.extentBytes())))
        refuse("the host reads {}, which does not lie in device memory", operand.name);
    runtime::synchronizeContext();
    const auto values = std::make_shared<std::vector<std::byte>>(denseBytesOf(view));
    framework::copyView(framework::denseLike(view, values->data()), view);
    return values;
}

Operator::Argument describeArgument(const KernelArgument& argument) {
    Operator::Argument described = {{}, argument.isList};
    for (const Operand& operand : argument.tensors) {
        const Tensor& tensor = operand.descriptor;
        if (!tensor.extentBytes())
            refuse("{} has a negative or oversized dimension, stride or offset, or a type without a size",
                   operand.name);
        const bool isTiled = framework::isTiled(tensor.storageFormat);
        described.tensors.push_back({tensor.viewShape, static_cast<ge::DataType>(tensor.dataType),
                                     argument.hostValues ? argument.hostValues->data() : nullptr,
                                     tensor.storageFormat == ACL_FORMAT_UNDEFINED
                                         ? ge::FORMAT_ND
                                         : static_cast<ge::Format>(tensor.storageFormat),
                                     isTiled ? tensor.storageShape : Dims()});
        if (argument.adjust) argument.adjust(operand, described.tensors.back());
    }
    return described;
}

struct InternedTexts {
    os::ForkSafe<> mutex;
    std::set<std::string, std::less<>> all;
};

}  // namespace

const char* interned(std::string_view text) {
    auto& texts = runtime::immortal<InternedTexts>();
    const std::lock_guard lock(texts.mutex);
    return texts.all.emplace(text).first->c_str();
}

Operator::Call callOf(const std::string& type, KernelArguments& arguments, Registry& registry) {
    const ops::OpDef* definition = registry.findDefinition(type);
    const std::vector<Parameter> declared =
        definition != nullptr ? parametersToInfer(runtime::currentSoc(), *definition).inputs : std::vector<Parameter>();
    const std::vector<int32_t>& readOnHost = registry.findHostFunctions(type)->inputsReadOnHost;
    Operator::Call call = {type};
    for (size_t i = 0; i < arguments.inputs.size(); ++i) {
        KernelArgument& input = arguments.inputs[i];
        call.inputs.push_back(describeArgument(input));
        const bool isRead = (i < declared.size() && declared[i].isReadOnHost) || std::ranges::count(readOnHost, i) != 0;
        if (!isRead || input.hostValues || input.tensors.size() != 1) continue;
        input.hostValues = fetchValues(input.tensors[0]);
        call.inputs.back() = describeArgument(input);
    }
    for (const KernelArgument& output : arguments.outputs) call.outputs.push_back(describeArgument(output));
    return call;
}

framework::Plan planKernel(const char* api, const BoundCall& call, KernelArguments arguments, const Tiling& tiling,
                           Kernel::Instance instance, WorkspaceFrom workspaceFrom) {
    checkTiling(tiling);
    // Optional parameters may be left off the end.
    arguments.inputs.resize(std::max(arguments.inputs.size(), call.inputs().size()));
    arguments.outputs.resize(std::max(arguments.outputs.size(), call.outputs().size()));
    framework::Plan plan = {
        .name = api, .operands = {}, .job = {}, .isUsersKernel = true, .inputParameters = arguments.inputs.size()};
    KernelJob job = {
        .tiling = tiling, .tilingCapacity = call.functions().tilingCapacity, .instance = std::move(instance)};

    // As in the vendor's executor, one AutoContiguous counts for all inputs.
    const bool closesGaps = std::ranges::count(call.inputs(), Gaps::Closed, &Parameter::gaps) != 0;
    for (size_t i = 0; i < arguments.inputs.size(); ++i)
        job.slots.push_back(
            slotFor(i < call.inputs().size() ? &call.inputs()[i] : nullptr, arguments.inputs[i], plan, closesGaps));
    std::vector<std::shared_ptr<const aclTensor>> reshaped;
    for (size_t i = 0; i < arguments.outputs.size(); ++i) {
        const Parameter* declared = i < call.outputs().size() ? &call.outputs()[i] : nullptr;
        KernelArgument& output = arguments.outputs[i];
        if (declared != nullptr && declared->shapeIsComputed)
            reshaped.push_back(output.tensors.empty() ? nullptr : output.tensors[0].source);
        const auto namesake = declared != nullptr ? std::ranges::find(call.inputs(), declared->name, &Parameter::name)
                                                  : call.inputs().end();
        const size_t input = namesake - call.inputs().begin();
        if (namesake != call.inputs().end() && !output.tensors.empty() && job.slots[input].tensorCount != 0 &&
            plan.operands[job.slots[input].firstTensor].descriptor.data == output.tensors[0].descriptor.data) {
            job.slots.push_back({.name = job.slots[input].name, .sameAsInput = input});
            continue;
        }
        Slot& slot = job.slots.emplace_back(slotFor(declared, output, plan, false));
        if (declared == nullptr || !tiling.fillsOutputs || declared->initialValues.empty()) continue;
        slot.initialPattern =
            patternOf(declared->initialValues[std::min(call.combination(), declared->initialValues.size() - 1)]);
    }
    if (!reshaped.empty()) {
        job.shapes = std::make_shared<std::vector<uint64_t>>(reshaped.size() * kWordsOfShape);
        plan.afterwards = [shapes = job.shapes, reshaped] { takeShapes(*shapes, reshaped); };
    }

    const size_t tensors = job.slots.size() + (job.shapes ? 1 : 0);
    if (job.instance.parameterCount != tensors + 2) {
        runtime::refuse(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                        "the kernel has {} parameters, but {} tensors, the workspace and the tiling make {}",
                        job.instance.parameterCount, tensors, tensors + 2);
    }
    (workspaceFrom == WorkspaceFrom::Job ? job.ownWorkspaceBytes : plan.workspaceBytes) =
        tiling.workspaceSizes.empty() ? 0 : tiling.workspaceSizes[0];
    plan.job = std::move(job);
    return plan;
}

}  // namespace belay::project
