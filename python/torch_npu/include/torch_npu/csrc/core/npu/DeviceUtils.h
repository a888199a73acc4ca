#pragma once

#include <ATen/core/Tensor.h>

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return c10::DeviceType::PrivateUse1; }
inline bool is_npu(const at::Device& device) { return device.type() == get_npu_device_type(); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }

inline void torch_check_npu(const at::Tensor& tensor) {
    TORCH_CHECK(is_npu(tensor), "the tensor must be on an NPU, but is on ", tensor.device());
}

}  // namespace torch_npu::utils
