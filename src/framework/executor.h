// The two phases of an aclnn operator. Phase 1 checks its arguments and ends in makeExecutor; phase 2 is runExecutor.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "framework/tensor.h"
#include "machine/finding.h"
#include "runtime/errors.h"
#include "runtime/session.h"

namespace belay::framework {

// The triangles include the diagonal.
enum class MatrixPart : uint8_t { Whole, Lower, Upper };

// A tensor that a job uses: its descriptor as of phase 1, and the object whose address is read at every phase 2.
struct Operand {
    enum class Role : uint8_t { Input, Output };

    Operand(Role use, const char* parameter, const aclTensor* tensor) : Operand(use, parameter, tensor, *tensor) {}
    // For a job that sees the tensor's memory in another shape, or as it was before phase 1 changed the descriptor.
    Operand(Role use, const char* parameter, const aclTensor* tensor, Tensor seenAs)
        : role(use), name(parameter), source(share(*tensor)), descriptor(std::move(seenAs)) {}
    // For memory that no aclTensor describes.
    Operand(Role use, const char* parameter, Tensor tensor)
        : role(use), name(parameter), descriptor(std::move(tensor)) {}

    Role role;
    const char* name;
    std::shared_ptr<const aclTensor> source;
    Tensor descriptor;
    MatrixPart read = MatrixPart::Whole;  // of an input
    // For a member of a list, which is the parameter of that number among those of its role.
    const aclTensorList* list = nullptr;
    size_t parameterIndex = 0;
};

// Runs on the stream, perhaps many times and on several streams at once. `tensors` are the job's own copies, in the
// order of the plan, and each lies inside a device allocation. A refusal surfaces at the stream's next synchronise.
// A kernel that the job launches runs at once, and its fault fails the job.
using Job = std::function<void(std::span<const Tensor> tensors, std::span<std::byte> workspace)>;

// How an output may share memory with an input.
enum class InPlace : uint8_t { Never, SameElements, Freely };

struct Plan {
    const char* name;               // such as "aclnnMatmul"
    std::vector<Operand> operands;  // inputs, then outputs, each in the order of the call
    Job job;                        // empty when there is nothing to do
    uint64_t workspaceBytes = 0;
    InPlace inPlace = InPlace::Never;
    Device* device = &currentDevice();
    // A user's kernel shows the checker what it touches, and may do with its tensors as it likes.
    bool isUsersKernel = false;
    size_t inputParameters = 0;
    // The second phases of hand-written layers are all alike, and some hand their executors to each other.
    bool runsUnderAnyName = false;
    // If there is one, phase 2 waits for the job and then calls it.
    std::function<void()> afterwards = {};
};

// Refuses null outputs with ACLNN_ERR_PARAM_NULLPTR, and a descriptor without extentBytes with ACLNN_ERR_PARAM_INVALID.
// Both phases refuse an output that overlaps another tensor.
void makeExecutor(Plan plan, uint64_t* workspaceSize, aclOpExecutor** executor);

// The whole of phase 2. `name` must be that of the plan. Call it straight from the public function.
aclnnStatus runExecutor(const char* name, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                        aclrtStream stream);

// Both phases for a plan that needs no workspace.
void runLater(Plan plan, aclrtStream stream);
void runAndWait(Plan plan, aclrtStream stream = nullptr);

// Faults unless the bytes lie in one allocation that was live when the running job was queued.
void checkInDeviceMemory(const std::string& what, const void* data, uint64_t bytes);

// For a job that meets what would stop the operator's kernel on the chip: reports a fault at the line that queued the
// job, and fails the job.
[[noreturn]] void jobFault(machine::Kind kind, aclError code, std::string message);

}  // namespace belay::framework
