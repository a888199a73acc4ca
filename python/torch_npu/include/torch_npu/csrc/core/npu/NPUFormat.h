#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>

#include "acl/acl.h"

namespace at_npu::native {

template <typename Result, typename... Arguments>
Result callBackEnd(const char* name, const at::Tensor& self, Arguments... arguments) {
    return c10::Dispatcher::singleton()
        .findSchemaOrThrow(name, "")
        .typed<Result(const at::Tensor&, Arguments...)>()
        .call(self, arguments...);
}

inline int64_t get_npu_format(const at::Tensor& self) { return callBackEnd<int64_t>("npu::get_npu_format", self); }

inline std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& self) {
    return callBackEnd<std::vector<int64_t>>("npu::get_npu_storage_sizes", self);
}

inline at::Tensor npu_format_cast(const at::Tensor& self, int64_t acl_format) {
    return callBackEnd<at::Tensor>("npu::npu_format_cast", self, acl_format);
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool /*keep_format*/ = false) {
    return callBackEnd<at::Tensor>("npu::empty_like_with_format", at::empty({0}, options), sizes, format);
}

}  // namespace at_npu::native
