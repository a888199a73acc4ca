// The plan of a call that launches a user's kernel, whether it came by aclnn, by aclop or by belay::Operator.
#pragma once

#include "belay/project/operator.h"
#include "framework/executor.h"
#include "framework/project/bound_call.h"

namespace belay::project {

// What a call gives for one parameter of the definition. An absent one has no tensors.
struct KernelArgument {
    std::vector<framework::Operand> tensors = {};
    bool isList = false;
    // In place of device memory: the values of its one tensor, whose descriptor has no data.
    std::shared_ptr<const std::vector<std::byte>> hostValues = {};
    // For a caller that knows more of a tensor than its descriptor holds.
    bool showsStrides = false;
    std::function<void(const framework::Operand&, TensorArgument& described)> adjust = {};
};

struct KernelArguments {
    std::vector<KernelArgument> inputs;
    std::vector<KernelArgument> outputs;
};

// Who provides the workspace.
enum class WorkspaceFrom : uint8_t { Caller, Job };

// The call as the contexts show it. The values of inputs that the host reads are fetched from the device if need be,
// and kept in `arguments`.
Operator::Call callOf(const std::string& type, KernelArguments& arguments, Registry& registry);

// The pointers go to the instance in the order inputs, outputs, computed shapes if any, workspace, tiling data.
framework::Plan planKernel(const char* api, const BoundCall& call, KernelArguments arguments, const Tiling& tiling,
                           Kernel::Instance instance, WorkspaceFrom workspaceFrom);

// A copy that lives as long as the process.
const char* interned(std::string_view text);

}  // namespace belay::project
