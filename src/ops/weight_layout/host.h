#pragma once

#include "framework/tensor.h"

namespace belay::ops {

// `nd` may have any strides. `nz` holds the same view, and the last axis of its storage shape is C0.
void packNzOnHost(const framework::Tensor& nd, const framework::Tensor& nz);
void unpackNzOnHost(const framework::Tensor& nz, const framework::Tensor& nd);
// Both tensors describe the same memory. The workspace holds the packed bytes.
void packNzInPlaceOnHost(const framework::Tensor& nd, const framework::Tensor& nz, void* workspace, uint64_t bytes);

}  // namespace belay::ops
