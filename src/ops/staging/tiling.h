#pragma once

#include "chip/chip.h"
#include "framework/tensor.h"
#include "ops/staging/kernel.h"

namespace belay::ops {

// The tensors have one shape, which is not empty, and elements of the same whole number of bytes.
CopyTiling tileCopy(const framework::Tensor& from, const framework::Tensor& to, const chip::Soc& soc);

// One of the types is ACL_FLOAT, and the other ACL_FLOAT16 or ACL_BF16.
ConvertTiling tileConversion(aclDataType from, aclDataType to, int64_t count, const chip::Soc& soc);

}  // namespace belay::ops
