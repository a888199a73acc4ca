// The NZ format: a matrix [..., R, C] is stored as [..., C1, R1, 16, C0], padded with zeros.
#pragma once

#include <ATen/core/Tensor.h>

#include "allocator.h"

namespace belay::torch_npu {

// Both work on the host. `stored` has the bytes in the NZ format.
at::Tensor unpackNz(void* stored, const NzContents& contents);
void packNz(const at::Tensor& plain, void* stored, const NzContents& contents);

}  // namespace belay::torch_npu
