#include "formats.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like_compositeexplicitautograd_dispatch.h>
#include <ATen/ops/from_blob.h>
#include <c10/util/accumulate.h>
#include <torch/csrc/api/include/torch/version.h>
#include <torch/library.h>

#include "aclnnop/aclnn_matmul.h"
#include "host_call.h"
#include "storage.h"
#include "torch_npu/csrc/framework/utils/CalcuOpUtil.h"

namespace belay::torch_npu {
namespace {

constexpr int64_t kFractalRows = 16;

std::atomic<bool> forbidsNz = false;

struct NzShape {
    // A vector counts as one column. Types wider than 16 bits have 16 columns too, as in the vendor's torch_npu.
    explicit NzShape(const NzContents& contents)
        : batch(contents.sizes), fractalColumns(c10::elementSize(contents.type) == 1 ? 32 : 16) {
        batch.resize(std::max<size_t>(batch.size(), 2), 1);
        columns = batch.back();
        rows = batch[batch.size() - 2];
        batch.resize(batch.size() - 2);
    }

    int64_t down() const { return (rows + kFractalRows - 1) / kFractalRows; }
    int64_t across() const { return (columns + fractalColumns - 1) / fractalColumns; }

    std::vector<int64_t> stored() const {
        std::vector<int64_t> sizes = batch;
        sizes.insert(sizes.end(), {across(), down(), kFractalRows, fractalColumns});
        return sizes;
    }

    // The stored elements in the order of the padded matrices.
    at::Tensor inRowOrder(void* data, c10::ScalarType type) const {
        return at::from_blob(data, {c10::multiply_integers(batch), across(), down() * kFractalRows, fractalColumns},
                             type)
            .transpose(1, 2);
    }

    at::Tensor withoutPadding(const at::Tensor& padded) const {
        return padded.flatten(2).narrow(1, 0, rows).narrow(2, 0, columns);
    }

    std::vector<int64_t> batch;
    int64_t fractalColumns;
    int64_t rows = 0;
    int64_t columns = 0;
};

int64_t formatOf(const at::Tensor& self) {
    ::torch_npu::utils::torch_check_npu(self);
    if (nzContentsOf(self.storage())) return ACL_FORMAT_FRACTAL_NZ;
    return self.dim() == 4 ? ACL_FORMAT_NCHW : self.dim() == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND;
}

std::vector<int64_t> storageSizesOf(const at::Tensor& self) {
    const std::optional<NzContents> nz = nzContentsOf(self.storage());
    return nz ? NzShape(*nz).stored() : self.sizes().vec();
}

at::Tensor emptyWithFormat(const at::Tensor& like, c10::IntArrayRef sizes, int64_t format) {
    const bool isPlain =
        format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NCDHW || format == ACL_FORMAT_NCL;
    TORCH_CHECK_NOT_IMPLEMENTED(isPlain || format == ACL_FORMAT_FRACTAL_NZ, "Belay's torch_npu has no format ", format,
                                "; it has ND and FRACTAL_NZ");
    if (!isPlain && forbidsNz)
        TORCH_WARN_ONCE("torch.npu.config.allow_internal_format is False, so the tensor stays in the ND format");
    if (isPlain || forbidsNz || c10::multiply_integers(sizes) == 0) return at::empty(sizes, like.options());
    NzContents contents = {sizes.vec(), like.scalar_type()};
    at::Tensor result = at::empty(NzShape(contents).stored(), like.options());
    result.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
    describeAsNz(result, NzShape(contents).stored());
    setNzContents(result.storage(), std::move(contents));
    return result;
}

// The vendor's keeps the format. Its releases for PyTorch up to 2.10.0 do not keep the strides.
at::Tensor emptyInFormatOf(const at::Tensor& self, std::optional<c10::ScalarType> type,
                           std::optional<c10::Layout> layout, std::optional<c10::Device> device,
                           std::optional<bool> isPinned, std::optional<c10::MemoryFormat> order) {
    const c10::TensorOptions options =
        self.options().merge_in(c10::TensorOptions().dtype(type).layout(layout).device(device).pinned_memory(isPinned));
    if (options.device().type() == kNpu) {
        if (nzContentsOf(self.storage()))
            return emptyWithFormat(at::empty({0}, options), self.sizes(), ACL_FORMAT_FRACTAL_NZ);
        if (TORCH_VERSION_MINOR <= 10 && order.value_or(c10::MemoryFormat::Preserve) == c10::MemoryFormat::Preserve)
            order = c10::MemoryFormat::Contiguous;
    }
    return at::compositeexplicitautograd::empty_like(self, type, layout, device, isPinned, order);
}

at::Tensor castFormat(const at::Tensor& self, int64_t format) {
    return formatOf(self) == format ? self : emptyWithFormat(self, self.sizes(), format).copy_(self);
}

// A tensor of that format whose storage begins with the bytes of `stored`.
at::Tensor withStoredBytes(const at::Tensor& stored, c10::IntArrayRef sizes, int64_t format) {
    const at::Tensor result = emptyWithFormat(stored, sizes, format).zero_();
    TORCH_CHECK(stored.is_contiguous() && stored.nbytes() <= result.storage().nbytes(), "the bytes do not fit");
    deviceAllocator()->copy_data(result.storage().mutable_data(), stored.const_data_ptr(), stored.nbytes());
    return result;
}

using TensorHandle = std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>;

TensorHandle describe(const at::Tensor& tensor) {
    const std::optional<NzContents> nz = nzContentsOf(tensor.storage());
    const std::vector<int64_t> stored =
        nz ? NzShape(*nz).stored() : std::vector{static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize())};
    return {
        aclCreateTensor(tensor.sizes().data(), tensor.dim(),
                        at_npu::native::CalcuOpUtil::ConvertToAclDataType(tensor.scalar_type()),
                        tensor.strides().data(), tensor.storage_offset(), nz ? ACL_FORMAT_FRACTAL_NZ : ACL_FORMAT_ND,
                        stored.data(), stored.size(), tensor.storage().mutable_data()),
        aclDestroyTensor};
}

// The weight must be all of its storage, as it is or transposed.
bool suitsNzMatmul(const at::Tensor& self, const at::Tensor& weight) {
    if (!self.is_privateuseone() || weight.device() != self.device() || self.dim() != 2 || weight.dim() != 2)
        return false;
    const std::optional<NzContents> nz = nzContentsOf(weight.storage());
    if (!nz || nzContentsOf(self.storage()) || self.scalar_type() != nz->type || weight.scalar_type() != nz->type)
        return false;
    const at::Tensor stored = weight.is_contiguous() ? weight : weight.t();
    return (nz->type == at::kHalf || nz->type == at::kBFloat16) && stored.is_contiguous() &&
           stored.sizes() == nz->sizes && self.numel() != 0 && self.size(1) == weight.size(0) && weight.size(0) > 1 &&
           weight.size(1) > 1;
}

void multiply(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    const at::Tensor self = torch::jit::peek(*stack, 0, 2).toTensor();
    const at::Tensor weight = torch::jit::peek(*stack, 1, 2).toTensor();
    if (!suitsNzMatmul(self, weight)) return runOnHost(op, stack);
    const c10::DeviceGuard guard(self.device());
    at::Tensor result = at::empty({self.size(0), weight.size(1)}, self.options());
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    c10_npu::checkStatus(aclnnMatmulWeightNzGetWorkspaceSize(describe(self).get(), describe(weight).get(),
                                                             describe(result).get(), 0, &bytes, &executor));
    const c10::DataPtr workspace = deviceAllocator()->allocate(bytes);
    c10_npu::checkStatus(aclnnMatmulWeightNz(workspace.get(), bytes, executor, c10_npu::getCurrentNPUStream()));
    torch::jit::drop(*stack, 2);
    stack->emplace_back(std::move(result));
}

TORCH_LIBRARY_FRAGMENT(npu, library) {
    library.def("get_npu_format(Tensor self) -> int", formatOf);
    library.def("get_npu_storage_sizes(Tensor self) -> int[]", storageSizesOf);
    library.def("empty_like_with_format(Tensor like, int[] size, int acl_format) -> Tensor", emptyWithFormat);
    library.def("npu_format_cast(Tensor self, int acl_format) -> Tensor", castFormat);
    library.def("_with_stored_bytes(Tensor stored, int[] size, int acl_format) -> Tensor", withStoredBytes);
    library.def("_allow_internal_format", [](bool isAllowed) { forbidsNz = !isAllowed; });
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
    library.impl("empty_like", emptyInFormatOf);
    library.impl("mm", torch::CppFunction::makeFromBoxedFunction<multiply>());
}

}  // namespace

at::Tensor unpackNz(void* stored, const NzContents& contents) {
    const NzShape shape(contents);
    const at::Tensor matrices = shape.withoutPadding(shape.inRowOrder(stored, contents.type));
    return at::empty(matrices.sizes(), contents.type).copy_(matrices).view(contents.sizes);
}

void packNz(const at::Tensor& plain, void* stored, const NzContents& contents) {
    const NzShape shape(contents);
    const at::Tensor target = shape.inRowOrder(stored, contents.type);
    const at::Tensor padded = plain.new_zeros(target.sizes());
    shape.withoutPadding(padded).copy_(plain.view({-1, shape.rows, shape.columns}));
    target.copy_(padded);
}

}  // namespace belay::torch_npu
