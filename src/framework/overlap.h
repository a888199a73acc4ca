// Whether strided views share memory.
#pragma once

#include <cstdint>

#include "framework/tensor.h"

namespace belay::framework {

// These take tensors that have extentBytes, and look at elements, so views that interleave do not overlap. Strides too
// tangled to settle in some million steps count as overlapping.
bool overlap(const Tensor& a, const Tensor& b);
bool overlapsItself(const Tensor& tensor);
// Each index names the same bits in both.
bool sameElements(const Tensor& a, const Tensor& b);

// Plain memory as a tensor.
Tensor bytesAt(void* data, uint64_t count);

}  // namespace belay::framework
