#include "storage.h"

#include "allocator.h"

namespace belay::torch_npu {
namespace {

c10::intrusive_ptr<c10::StorageImpl> makeStorage(c10::StorageImpl::use_byte_size_t inBytes, c10::SymInt bytes,
                                                 c10::DataPtr data, c10::Allocator* allocator, bool isResizable) {
    if (data == nullptr) data = allocator->allocate(bytes.expect_int());
    return c10::make_intrusive<DescribedStorage>(inBytes, std::move(bytes), std::move(data), allocator, isResizable);
}

[[maybe_unused]] const bool kMakesStorages = (c10::SetStorageImplCreate(kNpu, makeStorage), true);

auto& descriptionOf(const at::Tensor& tensor) {
    auto& description = static_cast<DescribedStorage*>(tensor.storage().unsafeGetStorageImpl())->description;
    description.sizes = description.storedSizes = tensor.sizes();
    description.strides = tensor.strides();
    description.type = tensor.dtype();
    return description;
}

}  // namespace

at::Tensor withDescribedStorage(at::Tensor tensor) {
    c10::StorageImpl& plain = *tensor.storage().unsafeGetStorageImpl();
    tensor.unsafeGetTensorImpl()->set_storage_keep_dtype(c10::Storage(c10::make_intrusive<DescribedStorage>(
        c10::StorageImpl::use_byte_size_t(), plain.sym_nbytes(), plain.set_data_ptr({}), plain.allocator(), true)));
    descriptionOf(tensor);
    return tensor;
}

void describeAsNz(const at::Tensor& tensor, c10::IntArrayRef storedSizes) {
    auto& description = descriptionOf(tensor);
    description.format = ACL_FORMAT_FRACTAL_NZ;
    description.storedSizes = storedSizes;
}

}  // namespace belay::torch_npu
