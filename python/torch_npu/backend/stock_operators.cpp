// Every operator that has no kernel of its own for the NPU runs by its kernel for the CPU.
#include <torch/library.h>

#include "capture.h"
#include "cube_products.h"
#include "generators.h"
#include "host_call.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace belay::torch_npu {
namespace {

constexpr c10::DispatchKeySet kCpuKeys(c10::DispatchKey::CPU);

bool isView(const c10::FunctionSchema& schema) {
    const auto& arguments = schema.arguments();
    return !arguments.empty() && arguments[0].alias_info() != nullptr && !arguments[0].alias_info()->isWrite();
}

belayTensorAccess accessOf(const c10::OperatorHandle& op, const c10::Argument& argument) {
    if (argument.alias_info() != nullptr && argument.alias_info()->isWrite()) return BELAY_UPDATES;
    // Batch normalisation changes these without saying so.
    const bool isStatistic = argument.name() == "running_mean" || argument.name() == "running_var";
    return isStatistic && op.schema().name().find("backward") == std::string::npos ? BELAY_UPDATES : BELAY_READS;
}

// The host needs its result, or at least its shape, so on the chip it waits too.
bool waitsForDevice(const c10::OperatorHandle& op) {
    return op.hasTag(at::Tag::data_dependent_output) ||
           (op.hasTag(at::Tag::dynamic_output_shape) && op.schema().name() != "aten::index");
}

// Indices and lengths may stay on the CPU, and so may single numbers.
c10::Device deviceOfCall(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments) {
    std::optional<c10::Device> found;
    std::optional<c10::Device> other;
    for (const c10::IValue& argument : arguments) {
        if (argument.isDevice() && argument.toDevice().type() == kNpu && !found) found = argument.toDevice();
        withTensors(argument, [&](const at::Tensor& tensor) {
            if (!tensor.defined()) return tensor;
            if (tensor.is_privateuseone() && !found) found = tensor.device();
            const bool mayStay = tensor.is_cpu() && (tensor.dim() == 0 || !tensor.is_floating_point());
            if (tensor.device() != found && !mayStay) other = tensor.device();
            return tensor;
        });
    }
    const c10::Device device = found.value_or(kNpu);
    TORCH_CHECK(!other, "Expected all tensors to be on the same device, but found at least two devices, ", device,
                " and ", *other, ", in ", op.schema().name());
    return device;
}

bool takesGenerator(const c10::Argument& argument) {
    const auto optional = argument.type()->cast<c10::OptionalType>();
    return (optional ? optional->getElementType() : argument.type())->kind() == c10::TypeKind::GeneratorType;
}

// The vendor's operators also fill integer tensors, by a cast.
void drawNumbers(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const size_t first = stack->size() - op.schema().arguments().size();
    const at::Tensor self = (*stack)[first].toTensor();
    if (self.is_floating_point() || self.is_complex()) return runOnHost(op, stack);
    (*stack)[first] = self.new_empty(self.sizes(), at::kFloat);
    runOnHost(op, stack);
    stack->back() = self.copy_(stack->back().toTensor());
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
    library.fallback(torch::CppFunction::makeFromBoxedFunction<runOnHost>());
}

// Their general kernels would look for a device's own, or compute in another order than the CPU's.
TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
    for (const char* name :
         {"convolution", "_convolution", "convolution_backward", "native_layer_norm", "native_group_norm"})
        library.impl(name, torch::CppFunction::makeFromBoxedFunction<runOnHost>());
    for (const char* name : {"normal_", "uniform_"})
        library.impl(name, torch::CppFunction::makeFromBoxedFunction<drawNumbers>());
}

}  // namespace

c10::IValue withTensors(const c10::IValue& value, c10::function_ref<at::Tensor(const at::Tensor&)> change) {
    if (value.isTensor()) return change(value.toTensor());
    if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
    const c10::List<c10::IValue> changed = value.toList().copy();
    for (size_t i = 0; i < changed.size(); ++i) changed.set(i, withTensors(changed.get(i), change));
    return changed;
}

void computeOnHost(const c10::OperatorHandle& op, torch::jit::Stack* stack, HostCall& call) {
    const std::vector<c10::Argument>& declared = op.schema().arguments();
    const size_t first = stack->size() - declared.size();
    for (size_t i = 0; i < declared.size(); ++i) {
        withTensors((*stack)[first + i], [&](const at::Tensor& tensor) {
            call.add(tensor, declared[i].name().c_str(), accessOf(op, declared[i]));
            return tensor;
        });
    }
    call.begin();
    for (size_t i = 0; i < declared.size(); ++i) {
        c10::IValue& value = (*stack)[first + i];
        if (declared[i].name() == "mask" && value.isTensor() && value.toTensor().scalar_type() == at::kByte) {
            // The vendor's operators take these too.
            value = call.onHost(value.toTensor()).to(at::kBool);
        } else if (value.isDevice()) {
            value = c10::Device(c10::kCPU);
        } else {
            value = withTensors(value, [&](const at::Tensor& tensor) { return call.onHost(tensor); });
        }
    }
    if (!multiplyAsCube(op, stack)) op.redispatchBoxed(kCpuKeys, stack);
}

void runOnHost(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const c10::FunctionSchema& schema = op.schema();
    TORCH_CHECK_NOT_IMPLEMENTED(op.hasComputedKernelForDispatchKey(c10::DispatchKey::CPU), schema.operator_name(),
                                " has no kernel for the NPU, nor one for the CPU");
    // The kernel of a view never touches the memory.
    if (isView(schema)) return op.redispatchBoxed(kCpuKeys, stack);

    const std::vector<c10::Argument>& declared = schema.arguments();
    const size_t first = stack->size() - declared.size();
    const c10::DeviceGuard guard(deviceOfCall(op, torch::jit::last(*stack, declared.size())));
    if (waitsForDevice(op)) c10_npu::getCurrentNPUStream().synchronize();
    for (size_t i = 0; i < declared.size(); ++i) {
        c10::IValue& value = (*stack)[first + i];
        if (takesGenerator(declared[i]))
            value = hostGeneratorOf(value.isNone() ? defaultGenerator(-1) : value.toGenerator());
    }
    if (modelInCapture() != nullptr) return captureOperator(op, stack);
    HostCall call(schema.name());
    computeOnHost(op, stack, call);
    call.finish();
    for (size_t i = first; i < stack->size(); ++i)
        (*stack)[i] = withTensors((*stack)[i], [&](const at::Tensor& result) { return call.onDevice(result); });
}

}  // namespace belay::torch_npu
