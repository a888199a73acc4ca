#pragma once

#include <ATen/ops/from_blob.h>
#include <c10/util/strides.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace at_npu::native {

// The memory stays the caller's.
inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides,
                            const at::TensorOptions& options = {}) {
    const c10::Device device(c10::DeviceType::PrivateUse1,
                             options.device().has_index() ? options.device().index() : c10_npu::current_device());
    return at::for_blob(data, sizes)
        .strides(strides)
        .options(options.device(device))
        .target_device(device)
        .make_tensor();
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, const at::TensorOptions& options = {}) {
    return native::from_blob(data, sizes, c10::contiguous_strides(sizes), options);
}

}  // namespace at_npu::native
