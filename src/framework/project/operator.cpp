#include "belay/project/operator.h"

#include <fmt/format.h>

#include "belay/acl/memory.h"
#include "belay/narrow_float.h"
#include "belay/project/log.h"
#include "belay/project/template_arguments.h"
#include "framework/project/bound_call.h"
#include "framework/project/launch.h"
#include "machine/launch.h"
#include "runtime/memory.h"
#include "runtime/session.h"

namespace belay {
namespace {

using project::BoundCall;
using project::refuse;

Tiling runTiling(BoundCall& call, const void* compileInfo) {
    const project::HostFunctions& functions = call.functions();
    if (functions.tiling == nullptr) refuse("no tiling function is registered");
    fe::PlatFormInfos platform = {&runtime::currentSoc()};
    std::shared_ptr<void> parsed;
    if (compileInfo == nullptr && functions.parse != nullptr) {
        parsed = functions.makeCompileInfo();
        gert::TilingParseContext context(call.node(), &platform, parsed.get());
        if (const ge::graphStatus status = functions.parse(&context)) {
            refuse("the TilingParse function failed with status {:#x}", status);
        }
        compileInfo = parsed.get();
    }

    gert::TilingContext context(call.node(), &platform, compileInfo, functions.tilingCapacity);
    if (const ge::graphStatus status = functions.tiling(&context)) {
        refuse("the tiling function failed with status {:#x}", status);
    }
    const gert::TilingData& data = *context.GetRawTilingData();
    if (data.GetDataSize() > data.GetCapacity()) {
        refuse("the tiling data has {} bytes, but the capacity is {}", data.GetDataSize(), data.GetCapacity());
    }
    const auto* bytes = static_cast<const uint8_t*>(data.GetData());
    const size_t* sizes = context.GetWorkspaceSizes(context.GetWorkspaceNum());
    return {.key = context.GetTilingKey(),
            .blocks = context.GetBlockDim(),
            .workspaceSizes = {sizes, sizes + context.GetWorkspaceNum()},
            .data = {bytes, bytes + data.GetDataSize()},
            .dynamicUbBytes = context.GetLocalMemorySize(),
            .fillsOutputs = context.NeedAtomic(),
            .isBatched = context.GetScheduleMode() == 1};
}

template <typename T>
std::vector<uint8_t> bytesOf(T value) {
    const auto* first = reinterpret_cast<const uint8_t*>(&value);
    return {first, first + sizeof value};
}

std::vector<uint8_t> patternOf(const ops::ScalarVar& value) {
    if (value.type == ops::ScalarType::FLOAT32) return bytesOf(static_cast<float>(value.number));
    if (value.type == ops::ScalarType::FLOAT16) return bytesOf(Half(static_cast<float>(value.number)));
    std::vector<uint8_t> pattern =
        value.number < 0 ? bytesOf(static_cast<int64_t>(value.number)) : bytesOf(static_cast<uint64_t>(value.number));
    // The integer types come in pairs, each half as wide as the one before.
    pattern.resize(sizeof(uint64_t) >> (static_cast<uint32_t>(value.type) / 2));
    return pattern;
}

// The device memory of one run.
class Staging {
public:
    Staging() { project::requireDevice(); }

    uint8_t* allocate(size_t bytes) {
        void* pointer = project::allocateOnDevice(bytes);
        return static_cast<uint8_t*>(blocks_.emplace_back(pointer, &aclrtFree).get());
    }

    uint8_t* upload(const void* data, size_t bytes) {
        uint8_t* device = allocate(bytes);
        copy(device, data, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
        return device;
    }

    // What the kernel gets for one parameter. `initialValue` may be null.
    void* place(const Operator::Argument& argument, bool isOutput, const ops::ScalarVar* initialValue) {
        std::vector<uint64_t> pointers;
        for (const TensorArgument& tensor : argument.tensors) {
            pointers.push_back(reinterpret_cast<uint64_t>(place(tensor, isOutput, initialValue)));
        }
        if (!argument.isList) return pointers.empty() ? nullptr : reinterpret_cast<void*>(pointers[0]);

        // As device::TensorList reads it.
        std::vector<uint64_t> words = {0};
        for (size_t i = 0; i < pointers.size(); ++i) {
            const std::vector<int64_t>& shape = storageShapeOf(argument.tensors[i]);
            words.push_back((i == 0 ? pointers.size() : i) << 32 | shape.size());
            words.insert(words.end(), shape.begin(), shape.end());
            if (shape.empty()) words.push_back(UINT32_MAX);
        }
        words[0] = words.size() * sizeof(uint64_t);
        words.insert(words.end(), pointers.begin(), pointers.end());
        return upload(words.data(), words.size() * sizeof(uint64_t));
    }

    void downloadOutputs() const {
        for (const Copy& staged : copies_) {
            if (!staged.isOutput) continue;
            copy(const_cast<void*>(staged.host), staged.device, staged.bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        }
    }

private:
    struct Copy {
        const void* host;
        uint8_t* device;
        size_t bytes;
        bool isOutput;
    };

    static const std::vector<int64_t>& storageShapeOf(const TensorArgument& tensor) {
        return tensor.storageShape.empty() ? tensor.shape : tensor.storageShape;
    }

    static void copy(void* to, const void* from, size_t bytes, aclrtMemcpyKind kind) {
        if (bytes != 0 && aclrtMemcpy(to, bytes, from, bytes, kind) != ACL_SUCCESS) {
            refuse("cannot copy {} bytes: {}", bytes, aclGetRecentErrMsg());
        }
    }

    void* place(const TensorArgument& tensor, bool isOutput, const ops::ScalarVar* initialValue) {
        const std::vector<int64_t>& shape = storageShapeOf(tensor);
        const int64_t size = ge::GetSizeInBytes(shape.empty() ? 1 : ge::Shape(shape).GetShapeSize(), tensor.type);
        if (size < 0 || (size != 0 && tensor.data == nullptr)) {
            refuse("the {} of {} [{}] has no {}", isOutput ? "output" : "input", Ops::Base::ToString(tensor.type),
                   fmt::join(shape, ", "), size < 0 ? "size that fits in memory" : "data");
        }
        const auto bytes = static_cast<size_t>(size);
        void* device =
            runtime::findAllocation(tensor.data) ? const_cast<void*>(tensor.data) : stage(tensor.data, bytes, isOutput);
        if (initialValue != nullptr) {
            const std::vector<uint8_t> pattern = patternOf(*initialValue);
            std::vector<uint8_t> filled(bytes);
            for (size_t i = 0; i < bytes; i += pattern.size()) {
                std::copy_n(pattern.begin(), std::min(pattern.size(), bytes - i), &filled[i]);
            }
            copy(device, filled.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
        }
        return device;
    }

    // An output starts unwritten, unless it is also an input.
    void* stage(const void* host, size_t bytes, bool isOutput) {
        for (Copy& earlier : copies_) {
            if (earlier.host != host || earlier.bytes != bytes) continue;
            earlier.isOutput |= isOutput;
            return earlier.device;
        }
        return copies_.emplace_back(Copy{host, isOutput ? allocate(bytes) : upload(host, bytes), bytes, isOutput})
            .device;
    }

    std::vector<std::unique_ptr<void, aclError (*)(void*)>> blocks_;
    std::vector<Copy> copies_;
};

// Optional parameters that the call leaves off the end are null.
std::vector<void*> placeTensors(const Operator::Call& call, const BoundCall& bound, bool fills, Staging& staging) {
    std::vector<void*> pointers;
    for (const Operator::Argument& input : call.inputs) pointers.push_back(staging.place(input, false, nullptr));
    const size_t inputCount = std::max(call.inputs.size(), bound.inputs().size());
    pointers.resize(inputCount);
    for (size_t i = 0; i < call.outputs.size(); ++i) {
        const ops::ScalarVar* initialValue = nullptr;
        if (i < bound.outputs().size()) {
            const project::Parameter& output = bound.outputs()[i];
            if (output.shapeIsComputed) refuse("Belay cannot run OutputShapeDependOnCompute ({})", output.name);
            if (fills && !output.initialValues.empty()) {
                initialValue = &output.initialValues[std::min(bound.combination(), output.initialValues.size() - 1)];
            }
        }
        pointers.push_back(staging.place(call.outputs[i], true, initialValue));
    }
    pointers.resize(inputCount + std::max(call.outputs.size(), bound.outputs().size()));
    return pointers;
}

const Kernel::Instance& instanceFor(const Kernel& kernel, uint64_t key) {
    if (key == INVALID_TILING_KEY) refuse("the tiling function set INVALID_TILING_KEY");
    for (const Kernel::Instance& instance : kernel.instances()) {
        if (instance.key.value_or(key) == key) return instance;
    }
    refuse("ASCENDC_TPL_SEL lists no instance of the kernel for the tiling key {}", key);
}

std::vector<TensorArgument> inferOutputsOf(const Operator::Call& given) {
    BoundCall call(given, BoundCall::Purpose::Inference);
    project::Side& outputs = call.node().outputs;
    const project::HostFunctions& functions = call.functions();
    if (functions.inferShape == nullptr && call.outputs().empty()) refuse("no InferShape function is registered");
    for (size_t i = 0; i < call.outputs().size(); ++i) {
        const project::Parameter& output = call.outputs()[i];
        if (functions.inferShape == nullptr && output.shapeFollows.empty()) {
            refuse("no InferShape function is registered, and output {} follows no input", output.name);
        }
        for (size_t instance = 0; instance < outputs.parameters[i].GetInstanceNum(); ++instance) {
            gert::Tensor& tensor = outputs.tensors[outputs.indexOf(i, instance)];
            const auto followed = [&](const std::string& name) {
                return name.empty() ? tensor : call.inputNamed(name);
            };
            tensor = {followed(output.shapeFollows).GetShape(),
                      {followed(output.typeFollows).GetDataType(), followed(output.formatFollows).GetFormat()},
                      nullptr};
        }
    }
    gert::InferShapeContext shapes(call.node());
    gert::InferDataTypeContext types(call.node());
    if (functions.inferShape != nullptr && functions.inferShape(&shapes) != ge::GRAPH_SUCCESS) {
        refuse("the InferShape function failed");
    }
    if (functions.inferType != nullptr && functions.inferType(&types) != ge::GRAPH_SUCCESS) {
        refuse("the InferDataType function failed");
    }

    std::vector<TensorArgument> result;
    for (const gert::Tensor& tensor : outputs.tensors) {
        const gert::Shape& shape = tensor.GetOriginShape();
        result.push_back({.shape = {&shape[0], &shape[0] + shape.GetDimNum()},
                          .type = tensor.GetDataType(),
                          .format = tensor.GetOriginFormat()});
    }
    return result;
}

Tiling runKernel(const Operator::Call& given, const Kernel& kernel) {
    BoundCall call(given, BoundCall::Purpose::Tiling);
    Tiling tiling = runTiling(call, given.compileInfo);
    const Kernel::Instance& instance = instanceFor(kernel, tiling.key);
    if (tiling.blocks < 1 || tiling.blocks > machine::kMaxBlocks) {
        refuse("the tiling function must call SetBlockDim with 1 to {}, but the count is {}", machine::kMaxBlocks,
               tiling.blocks);
    }
    if (tiling.workspaceSizes.size() > 1) {
        refuse("the tiling function asks for {} workspaces, but a kernel has one", tiling.workspaceSizes.size());
    }

    Staging staging;
    std::vector<void*> pointers = placeTensors(given, call, tiling.fillsOutputs, staging);
    if (instance.parameterCount != pointers.size() + 2) {
        refuse("the kernel has {} parameters, but {} tensors, the workspace and the tiling make {}",
               instance.parameterCount, pointers.size(), pointers.size() + 2);
    }
    // The system's part comes first, whatever the tiling function asked for, and the kernel gets what follows it.
    const size_t systemBytes = platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize();
    const auto extras = std::make_shared<runtime::LaunchExtras>();
    extras->tilingKey = tiling.key;
    extras->type = instance.type;
    extras->isBatched = tiling.isBatched;
    extras->systemWorkspace =
        staging.allocate(std::max(systemBytes, tiling.workspaceSizes.empty() ? 0 : tiling.workspaceSizes[0]));
    pointers.push_back(extras->systemWorkspace + systemBytes);
    // A kernel may load its largest record before it looks at the key.
    std::vector<uint8_t> padded = tiling.data;
    padded.resize(call.functions().tilingCapacity);
    pointers.push_back(staging.upload(padded.data(), padded.size()));

    project::launchAndWait(tiling.blocks, tiling.dynamicUbBytes, extras, [&] { instance.call(pointers.data()); });
    if (extras->keyDiffered && !extras->keyMatched) {
        refuse("the kernel has no TILING_KEY_IS branch for the tiling key {}", tiling.key);
    }
    staging.downloadOutputs();
    return tiling;
}

}  // namespace

Operator& Operator::input(TensorArgument tensor) {
    call_.inputs.push_back({{std::move(tensor)}});
    return *this;
}

Operator& Operator::output(TensorArgument tensor) {
    call_.outputs.push_back({{std::move(tensor)}});
    return *this;
}

Operator& Operator::absentInput() {
    call_.inputs.emplace_back();
    return *this;
}

Operator& Operator::absentOutput() {
    call_.outputs.emplace_back();
    return *this;
}

Operator& Operator::inputList(std::vector<TensorArgument> tensors) {
    call_.inputs.push_back({std::move(tensors), true});
    return *this;
}

Operator& Operator::outputList(std::vector<TensorArgument> tensors) {
    call_.outputs.push_back({std::move(tensors), true});
    return *this;
}

Operator& Operator::attribute(std::string name, project::Attribute value) {
    const auto earlier = std::ranges::find(call_.attributes, name, &project::NamedAttribute::name);
    if (earlier != call_.attributes.end()) {
        earlier->value = std::move(value);
    } else {
        call_.attributes.push_back({std::move(name), std::move(value)});
    }
    return *this;
}

Operator& Operator::compileInfo(const void* info) {
    call_.compileInfo = info;
    return *this;
}

std::vector<TensorArgument> Operator::inferOutputs() const {
    return project::throwing(call_.type.c_str(), [&] { return inferOutputsOf(call_); });
}

Tiling Operator::tile() const {
    return project::throwing(call_.type.c_str(), [&] {
        BoundCall call(call_, BoundCall::Purpose::Tiling);
        return runTiling(call, call_.compileInfo);
    });
}

Tiling Operator::run(const Kernel& kernel) const {
    return project::throwing(call_.type.c_str(), [&] { return runKernel(call_, kernel); });
}

}  // namespace belay
