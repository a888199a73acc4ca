#pragma once

#include "runtime/tensor.h"

namespace belay::ops {

// `nd` may have any strides. `nz` holds the same view, and the last axis of its storage shape is C0.
void packNzOnHost(const runtime::Tensor& nd, const runtime::Tensor& nz);
void unpackNzOnHost(const runtime::Tensor& nz, const runtime::Tensor& nd);
// Both tensors describe the same memory. The workspace holds the packed bytes.
void packNzInPlaceOnHost(const runtime::Tensor& nd, const runtime::Tensor& nz, void* workspace, uint64_t bytes);

}  // namespace belay::ops
