// Storages with the layout of the vendor's, since extensions cast to their own copy of that class and read it.
#pragma once

#include <ATen/core/Tensor.h>

#include "acl/acl_base.h"

namespace belay::torch_npu {

struct DescribedStorage : c10::StorageImpl {
    using StorageImpl::StorageImpl;

    struct {
        c10::SmallVector<int64_t, 5> sizes;
        c10::SmallVector<int64_t, 5> strides;
        c10::SmallVector<int64_t, 5> storedSizes;
        int64_t offset = 0;
        char unused = 0;
        aclFormat originalFormat = ACL_FORMAT_ND;
        aclFormat format = ACL_FORMAT_ND;
        caffe2::TypeMeta type = caffe2::TypeMeta::Make<uint8_t>();
    } description;
};

// The tensor is new, and has a storage of PyTorch's own kind.
at::Tensor withDescribedStorage(at::Tensor tensor);
// For a tensor whose storage has the NZ format, with those sizes.
void describeAsNz(const at::Tensor& tensor, c10::IntArrayRef storedSizes);

}  // namespace belay::torch_npu
