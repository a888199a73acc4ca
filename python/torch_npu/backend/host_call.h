// An operator that the CPU computes on the device's memory, as the next step of the current stream.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <deque>

#include "allocator.h"
#include "belay/embedding.h"

namespace belay::torch_npu {

// Call add for every tensor, then begin, compute on the host's views, and call finish.
class HostCall {
public:
    explicit HostCall(std::string name) : name_(std::move(name)) {}

    void add(const at::Tensor& tensor, const char* name, belayTensorAccess access);
    void begin();
    // A tensor that is not on a device stays as it is.
    at::Tensor onHost(const at::Tensor& tensor) const;
    // Carries over what the operator has resized, or written to the NZ format.
    void finish();
    // After finish: a result, on the current device.
    at::Tensor onDevice(const at::Tensor& result) const;

private:
    struct SharedStorage {
        c10::Storage device;
        std::optional<NzContents> nz;
        bool isWritten = false;
        c10::Storage host = {};
        at::Tensor unpacked = {};
    };

    struct Argument {
        at::Tensor device;
        const char* name;
        belayTensorAccess access;
        SharedStorage* storage;
        at::Tensor host = {};
    };

    std::string name_;
    std::deque<SharedStorage> storages_;
    std::vector<Argument> arguments_;
};

at::Tensor viewLike(const at::Tensor& like, c10::Storage storage, c10::DispatchKey key);
// A list is copied, since the caller holds it too.
c10::IValue withTensors(const c10::IValue& value, c10::function_ref<at::Tensor(const at::Tensor&)> change);

// Adds the arguments to the call, begins it, and leaves the host's results on the stack.
void computeOnHost(const c10::OperatorHandle& op, torch::jit::Stack* stack, HostCall& call);
// Any operator that has a kernel for the CPU.
void runOnHost(const c10::OperatorHandle& op, torch::jit::Stack* stack);

}  // namespace belay::torch_npu
