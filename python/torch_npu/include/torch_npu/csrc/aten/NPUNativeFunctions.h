#pragma once

#include "torch_npu/csrc/core/npu/DeviceUtils.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"

namespace at_npu::native {

struct NPUNativeFunctions {
    static int64_t get_npu_format(const at::Tensor& self) { return native::get_npu_format(self); }
    static at::Tensor npu_format_cast(const at::Tensor& self, int64_t format) {
        return native::npu_format_cast(self, format);
    }
};

}  // namespace at_npu::native
