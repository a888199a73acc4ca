#include "belay/project/operator.h"

#include <fmt/format.h>

#include "belay/acl/memory.h"
#include "belay/project/log.h"
#include "belay/project/template_arguments.h"
#include "framework/overlap.h"
#include "framework/project/kernel_plan.h"
#include "framework/project/launch.h"
#include "framework/views.h"
#include "runtime/memory.h"
#include "runtime/session.h"

namespace belay {
namespace {

using project::BoundCall;
using project::refuse;
using Role = framework::Operand::Role;

// The device memory that stands in for the host's during one run.
class Staging {
public:
    Staging() { project::requireDevice(); }

    std::vector<project::KernelArgument> place(const std::vector<Operator::Argument>& arguments, Role role) {
        std::vector<project::KernelArgument> placed;
        for (const auto& [tensors, isList] : arguments) {
            placed.push_back({.isList = isList});
            for (const TensorArgument& tensor : tensors)
                placed.back().tensors.emplace_back(role, role == Role::Input ? "an input" : "an output",
                                                   place(tensor, role == Role::Output));
        }
        return placed;
    }

    void downloadOutputs() const {
        for (const Copy& staged : copies_) {
            if (!staged.isOutput) continue;
            copy(const_cast<void*>(staged.host), staged.device.get(), staged.bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        }
    }

private:
    struct Copy {
        const void* host;
        std::unique_ptr<void, aclError (*)(void*)> device;
        size_t bytes;
        bool isOutput;
    };

    static void copy(void* to, const void* from, size_t bytes, aclrtMemcpyKind kind) {
        if (bytes != 0 && aclrtMemcpy(to, bytes, from, bytes, kind) != ACL_SUCCESS) {
            refuse("cannot copy {} bytes: {}", bytes, aclGetRecentErrMsg());
        }
    }

    framework::Tensor place(const TensorArgument& tensor, bool isOutput) {
        const std::vector<int64_t>& shape = tensor.storageShape.empty() ? tensor.shape : tensor.storageShape;
        const int64_t size = ge::GetSizeInBytes(shape.empty() ? 1 : ge::Shape(shape).GetShapeSize(), tensor.type);
        if (size < 0 || (size != 0 && tensor.data == nullptr)) {
            refuse("the {} of {} [{}] has no {}", isOutput ? "output" : "input", Ops::Base::ToString(tensor.type),
                   fmt::join(shape, ", "), size < 0 ? "size that fits in memory" : "data");
        }
        void* device =
            runtime::findAllocation(tensor.data) ? const_cast<void*>(tensor.data) : stage(tensor.data, size, isOutput);
        const auto type = static_cast<aclDataType>(tensor.type);
        if (framework::bitsOf(type) == 0) return framework::bytesAt(device, size);
        return framework::denseLike({.dataType = type, .viewShape = shape}, device);
    }

    // An output starts unwritten, unless it is also an input.
    void* stage(const void* host, size_t bytes, bool isOutput) {
        for (Copy& earlier : copies_) {
            if (earlier.host != host || earlier.bytes != bytes) continue;
            earlier.isOutput |= isOutput;
            return earlier.device.get();
        }
        copies_.push_back(
            {host, {project::allocateOnDevice(bytes, runtime::Call::current().site), aclrtFree}, bytes, isOutput});
        if (!isOutput) copy(copies_.back().device.get(), host, bytes, ACL_MEMCPY_HOST_TO_DEVICE);
        return copies_.back().device.get();
    }

    std::vector<Copy> copies_;
};

const Kernel::Instance& instanceFor(const Kernel& kernel, uint64_t key) {
    if (key == INVALID_TILING_KEY) refuse("the tiling function set INVALID_TILING_KEY");
    for (const Kernel::Instance& instance : kernel.instances()) {
        if (instance.key.value_or(key) == key) return instance;
    }
    refuse("ASCENDC_TPL_SEL lists no instance of the kernel for the tiling key {}", key);
}

Tiling runKernel(const Operator::Call& given, const Kernel& kernel) {
    BoundCall call(given, BoundCall::Purpose::Tiling);
    Tiling tiling = call.tile(given.compileInfo);
    const Kernel::Instance& instance = instanceFor(kernel, tiling.key);
    for (const project::Parameter& output : call.outputs()) {
        if (output.shapeIsComputed) refuse("only an aclnn call can return the computed shape of {}", output.name);
    }
    Staging staging;
    project::KernelArguments arguments = {staging.place(given.inputs, Role::Input),
                                          staging.place(given.outputs, Role::Output)};
    // Here the system's part of the workspace is there whatever the tiling function has asked for.
    Tiling roomy = tiling;
    roomy.workspaceSizes.resize(std::max<size_t>(roomy.workspaceSizes.size(), 1));
    roomy.workspaceSizes[0] =
        std::max<size_t>(roomy.workspaceSizes[0], platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize());
    project::runAndJudge(project::planKernel(runtime::Call::current().api, call, std::move(arguments), roomy, instance,
                                             project::WorkspaceFrom::Job));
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

Operator& Operator::attribute(const std::string& name, project::Attribute value) {
    const auto earlier = std::ranges::find(call_.attributes, Text(name), &project::NamedAttribute::name);
    if (earlier != call_.attributes.end()) {
        earlier->value = std::move(value);
    } else {
        call_.attributes.push_back({name, std::move(value)});
    }
    return *this;
}

Operator& Operator::compileInfo(const void* info) {
    call_.compileInfo = info;
    return *this;
}

std::vector<TensorArgument> Operator::inferOutputs() const {
    return project::throwing(call_.type.c_str(),
                             [&] { return BoundCall(call_, BoundCall::Purpose::Inference).inferOutputs(); });
}

Tiling Operator::tile() const {
    return project::throwing(call_.type.c_str(), [&] {
        BoundCall call(call_, BoundCall::Purpose::Tiling);
        return call.tile(call_.compileInfo);
    });
}

Tiling Operator::run(const Kernel& kernel) const {
    return project::throwing(call_.type.c_str(), [&] { return runKernel(call_, kernel); });
}

}  // namespace belay
