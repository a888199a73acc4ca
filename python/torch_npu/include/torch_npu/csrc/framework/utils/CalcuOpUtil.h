#pragma once

#include <ATen/ScalarOps.h>
#include <ATen/ops/scalar_tensor.h>
#include <unistd.h>

#include <climits>
#include <string>
#include <vector>

#include "torch_npu/csrc/core/npu/DeviceUtils.h"
#include "torch_npu/csrc/core/npu/NPUFormat.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"

// Extensions rely on the vendor's headers for these.
using std::string;
using std::vector;

namespace at_npu::native {

struct CalcuOpUtil {
    static aclDataType ConvertToAclDataType(at::ScalarType type) {
        constexpr std::pair<at::ScalarType, aclDataType> kTypes[] = {{at::kByte, ACL_UINT8},
                                                                     {at::kChar, ACL_INT8},
                                                                     {at::kShort, ACL_INT16},
                                                                     {at::kInt, ACL_INT32},
                                                                     {at::kLong, ACL_INT64},
                                                                     {at::kUInt16, ACL_UINT16},
                                                                     {at::kUInt32, ACL_UINT32},
                                                                     {at::kUInt64, ACL_UINT64},
                                                                     {at::kHalf, ACL_FLOAT16},
                                                                     {at::kBFloat16, ACL_BF16},
                                                                     {at::kFloat, ACL_FLOAT},
                                                                     {at::kDouble, ACL_DOUBLE},
                                                                     {at::kBool, ACL_BOOL},
                                                                     {at::kComplexHalf, ACL_COMPLEX32},
                                                                     {at::kComplexFloat, ACL_COMPLEX64},
                                                                     {at::kComplexDouble, ACL_COMPLEX128},
                                                                     {at::kFloat8_e5m2, ACL_FLOAT8_E5M2},
                                                                     {at::kFloat8_e4m3fn, ACL_FLOAT8_E4M3FN}};
        for (const auto& [known, result] : kTypes) {
            if (known == type) return result;
        }
        TORCH_CHECK(false, "AscendCL has no type for ", type);
    }

    static int64_t GetTensorNpuFormat(const at::Tensor& tensor) { return get_npu_format(tensor); }

    static at::Tensor CopyTensorHostToDevice(const at::Tensor& tensor) {
        return tensor.to(c10::Device(torch_npu::utils::get_npu_device_type(), c10_npu::current_device()));
    }

    static at::Tensor CopyScalarToDevice(const c10::Scalar& value, at::ScalarType type) {
        return CopyTensorHostToDevice(at::scalar_tensor(value, type));
    }
};

}  // namespace at_npu::native
