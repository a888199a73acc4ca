#include "capture.h"

#include <ATen/ops/empty_strided.h>
#include <c10/core/InferenceMode.h>

#include "host_call.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace belay::torch_npu {
namespace {

struct Work {
    std::function<void()> run;
    std::string problem = {};
};

const char* runWork(void* kept) {
    auto& work = *static_cast<Work*>(kept);
    try {
        const c10::InferenceMode withoutAutograd;
        // It may be the thread of a script that waits, whose modes are not the graph's.
        const c10::impl::ExcludeDispatchKeyGuard withoutModes(c10::python_ks | c10::autocast_dispatch_keyset);
        work.run();
        return nullptr;
    } catch (const c10::Error& error) {
        work.problem = error.what_without_backtrace();
    } catch (const std::exception& error) {
        work.problem = error.what();
    }
    return work.problem.c_str();
}

std::vector<at::Tensor> tensorsIn(c10::ArrayRef<c10::IValue> values) {
    std::vector<at::Tensor> tensors;
    for (const c10::IValue& value : values)
        withTensors(value, [&](const at::Tensor& tensor) { return tensors.emplace_back(tensor); });
    return tensors;
}

at::Tensor emptyLike(const at::Tensor& tensor, c10::DeviceType device) {
    return at::empty_strided(tensor.sizes(), tensor.strides(), tensor.options().device(device));
}

c10::IValue withoutValues(const c10::IValue& value) {
    if (value.isDevice()) return c10::Device(c10::kMeta);
    if (value.isGenerator()) return {};
    return withTensors(value, [](const at::Tensor& tensor) {
        return !tensor.defined() || (tensor.is_cpu() && tensor.dim() == 0) ? tensor : emptyLike(tensor, c10::kMeta);
    });
}

// Resizes the arguments as the operator would, and makes its results.
torch::jit::Stack shapeResults(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments) {
    torch::jit::Stack stack;
    for (const c10::IValue& argument : arguments) stack.push_back(withoutValues(argument));
    const std::vector<at::Tensor> given = tensorsIn(arguments);
    const std::vector<at::Tensor> shapes = tensorsIn(stack);
    const at::AutoDispatchBelowADInplaceOrView belowAutograd;
    op.callBoxed(stack);
    for (size_t i = 0; i < given.size(); ++i) {
        if (given[i].defined() &&
            (given[i].sizes() != shapes[i].sizes() || given[i].strides() != shapes[i].strides())) {
            if (given[i].numel() != shapes[i].numel()) given[i].resize_(shapes[i].sizes());
            given[i].unsafeGetTensorImpl()->set_sizes_and_strides(shapes[i].sizes(), shapes[i].strides());
        }
    }
    for (c10::IValue& result : stack) {
        result = withTensors(result, [&](const at::Tensor& shape) {
            for (size_t i = 0; i < given.size(); ++i) {
                if (shapes[i].is_same(shape)) return given[i];
            }
            return shape.defined() ? emptyLike(shape, kNpu) : shape;
        });
    }
    return stack;
}

// A result that is one of the arguments is undefined in `results`.
void replayOperator(const c10::OperatorHandle& op, torch::jit::Stack stack, const std::vector<at::Tensor>& results) {
    HostCall call(op.schema().name());
    for (const at::Tensor& result : results) call.add(result, "the result", BELAY_OVERWRITES);
    computeOnHost(op, &stack, call);
    const std::vector<at::Tensor> computed = tensorsIn(stack);
    for (size_t i = 0; i < results.size(); ++i) {
        if (results[i].defined() && computed.at(i).defined()) call.onHost(results[i]).copy_(computed[i]);
    }
    call.finish();
}

}  // namespace

aclmdlRI modelInCapture() {
    aclmdlRICaptureStatus status = ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    aclmdlRI model = nullptr;
    c10_npu::checkStatus(aclmdlRICaptureGetInfo(c10_npu::getCurrentNPUStream(), &status, &model));
    return status == ACL_MODEL_RI_CAPTURE_STATUS_NONE ? nullptr : model;
}

at::Tensor keptInGraph(const at::Tensor& tensor) {
    if (!tensor.defined()) return tensor;
    if (tensor.is_cpu()) {
        at::Tensor kept =
            tensor.is_pinned() ? viewLike(tensor, tensor.storage(), c10::DispatchKey::CPU) : tensor.clone();
        if (tensor.unsafeGetTensorImpl()->is_wrapped_number()) kept.unsafeGetTensorImpl()->set_wrapped_number(true);
        return kept;
    }
    const c10::Storage unowned(c10::Storage::use_byte_size_t(), tensor.storage().nbytes(),
                               c10::DataPtr(tensor.storage().mutable_data(), tensor.device()));
    return viewLike(tensor, unowned, c10::DispatchKey::PrivateUse1);
}

void captureWork(const std::string& name, std::function<void()> work) {
    const auto release = [](void* kept) { delete static_cast<Work*>(kept); };
    c10_npu::checkStatus(belayCaptureHostOperator(name.c_str(), runWork, release, new Work{std::move(work)}));
}

void captureOperator(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const torch::jit::Stack given = torch::jit::pop(*stack, op.schema().arguments().size());
    const std::vector<at::Tensor> operands = tensorsIn(given);
    const torch::jit::Stack made = shapeResults(op, given);
    stack->insert(stack->end(), made.begin(), made.end());
    // Such as unsqueeze_, which has now done all its work.
    if (op.hasTag(at::Tag::inplace_view)) return;

    const auto placeOf = [&](const at::Tensor& tensor) {
        return std::find_if(operands.begin(), operands.end(), [&](const auto& each) { return each.is_same(tensor); }) -
               operands.begin();
    };
    std::vector<at::Tensor> kept;
    std::transform(operands.begin(), operands.end(), std::back_inserter(kept), keptInGraph);
    torch::jit::Stack arguments;
    for (const c10::IValue& value : given)
        arguments.push_back(withTensors(value, [&](const at::Tensor& tensor) { return kept[placeOf(tensor)]; }));
    std::vector<at::Tensor> results;
    for (const at::Tensor& result : tensorsIn(made))
        results.push_back(placeOf(result) < static_cast<ptrdiff_t>(kept.size()) ? at::Tensor() : keptInGraph(result));
    captureWork(op.schema().name(), [=] { replayOperator(op, arguments, results); });
}

}  // namespace belay::torch_npu
