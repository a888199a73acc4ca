// The operators that make, resize and copy a device's memory.
#include <ATen/EmptyTensor.h>
#include <ATen/ExpandUtils.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include "capture.h"
#include "host_call.h"
#include "storage.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace belay::torch_npu {
namespace {

constexpr c10::DispatchKeySet kNpuKeys(c10::DispatchKey::PrivateUse1);

c10::Device deviceToAllocateOn(std::optional<c10::Device> device, std::optional<c10::Layout> layout,
                               std::optional<bool> isPinned) {
    TORCH_CHECK_NOT_IMPLEMENTED(c10::layout_or_default(layout) == c10::kStrided,
                                "Belay's torch_npu has only dense tensors");
    TORCH_CHECK(!isPinned.value_or(false), "Only dense CPU tensors can be pinned");
    return device.value_or(kNpu);
}

at::Tensor empty(c10::IntArrayRef sizes, std::optional<c10::ScalarType> type, std::optional<c10::Layout> layout,
                 std::optional<c10::Device> device, std::optional<bool> isPinned,
                 std::optional<c10::MemoryFormat> format) {
    const c10::DeviceGuard guard(deviceToAllocateOn(device, layout, isPinned));
    return withDescribedStorage(
        at::detail::empty_generic(sizes, deviceAllocator(), kNpuKeys, c10::dtype_or_default(type), format));
}

at::Tensor emptyStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides, std::optional<c10::ScalarType> type,
                        std::optional<c10::Layout> layout, std::optional<c10::Device> device,
                        std::optional<bool> isPinned) {
    const c10::DeviceGuard guard(deviceToAllocateOn(device, layout, isPinned));
    return withDescribedStorage(
        at::detail::empty_strided_generic(sizes, strides, deviceAllocator(), kNpuKeys, c10::dtype_or_default(type)));
}

void makeRoom(const c10::Storage& storage, size_t bytes) {
    if (bytes > storage.nbytes()) resizeStorage(storage, bytes);
}

// With enough room, the CPU's kernel changes only the description.
void onlyDescribe(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

void resize(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const at::Tensor self = torch::jit::peek(*stack, 0, 3).toTensor();
    const std::vector<int64_t> sizes = torch::jit::peek(*stack, 1, 3).toIntVector();
    at::detail::check_size_nonnegative(sizes);
    if (self.sizes() != sizes && c10::multiply_integers(sizes) != 0)
        makeRoom(self.storage(),
                 at::detail::computeStorageNbytesContiguous(sizes, self.itemsize(), self.storage_offset()));
    onlyDescribe(op, stack);
}

void setStorage(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const c10::ArrayRef<c10::IValue> arguments = torch::jit::last(*stack, 5);
    const size_t elementBytes = arguments[0].toTensor().itemsize();
    const int64_t offset = arguments[2].toInt();
    const std::vector<int64_t> sizes = arguments[3].toIntVector();
    const std::vector<int64_t> strides = arguments[4].toIntVector();
    if (c10::multiply_integers(sizes) != 0 && arguments[1].toStorage().device_type() == kNpu) {
        makeRoom(arguments[1].toStorage(),
                 strides.empty() ? at::detail::computeStorageNbytesContiguous(sizes, elementBytes, offset)
                                 : at::detail::computeStorageNbytes(sizes, strides, elementBytes, offset));
    }
    onlyDescribe(op, stack);
}

at::Tensor& setEmpty(at::Tensor& self) { return self.set_(at::empty({0}, self.options())); }

void copyOnHost(const at::Tensor& self, const at::Tensor& source) {
    HostCall call("aten::copy_");
    call.add(source, "the source", BELAY_READS);
    call.add(self, "self", BELAY_OVERWRITES);
    call.begin();
    call.onHost(self).copy_(call.onHost(source));
    call.finish();
}

void captureCopy(const at::Tensor& self, const at::Tensor& source, bool isAsynchronous) {
    const auto isPageable = [](const at::Tensor& tensor) { return tensor.is_cpu() && !tensor.is_pinned(); };
    TORCH_CHECK(self.device() == source.device() || (isAsynchronous && !isPageable(self) && !isPageable(source)),
                "a graph can copy between the CPU and a device only with non_blocking=True and pinned memory");
    TORCH_CHECK(at::is_expandable_to(source.sizes(), self.sizes()), "cannot copy ", source.sizes(), " to ",
                self.sizes());
    captureWork("aten::copy_", [to = keptInGraph(self), from = keptInGraph(source)] { copyOnHost(to, from); });
}

at::Tensor& copy(at::Tensor& self, const at::Tensor& source, bool isAsynchronous) {
    if (source._is_zerotensor()) return self.zero_();
    const bool leavesDevice = source.is_privateuseone() && source.device() != self.device();
    // A fault leaves nothing worth copying, and another device's stream does not wait by itself.
    if (leavesDevice && (!isAsynchronous || self.is_privateuseone()))
        c10_npu::getCurrentNPUStream(source.device().index()).synchronize();
    const c10::DeviceGuard guard(self.is_privateuseone() ? self.device() : source.device());
    if (modelInCapture() != nullptr) {
        captureCopy(self, source, isAsynchronous);
        return self;
    }
    copyOnHost(self, source);
    if (source.device() != self.device() && (!isAsynchronous || (leavesDevice && self.is_privateuseone())))
        c10_npu::getCurrentNPUStream().synchronize();
    return self;
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
    library.impl("empty.memory_format", empty);
    library.impl("empty_strided", emptyStrided);
    library.impl("copy_", copy);
    library.impl("set_", setEmpty);
    library.impl("resize_", torch::CppFunction::makeFromBoxedFunction<resize>());
    library.impl("set_.source_Storage_storage_offset", torch::CppFunction::makeFromBoxedFunction<setStorage>());
    for (const char* name : {"set_.source_Storage", "set_.source_Tensor", "is_set_to"})
        library.impl(name, torch::CppFunction::makeFromBoxedFunction<onlyDescribe>());
    // Belay never hands out memory again while any stream may use it.
    library.impl("record_stream", [](at::Tensor& /*self*/, c10::Stream /*stream*/) {});
}

}  // namespace
}  // namespace belay::torch_npu
