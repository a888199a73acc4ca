// Copies between views of the same shape and type, in memory that the host can reach.
#pragma once

#include "framework/tensor.h"

namespace belay::framework {

// Elements are whole bytes.
void copyView(const Tensor& to, const Tensor& from);

// The same elements without gaps, at `data`.
Tensor denseLike(const Tensor& view, void* data);

}  // namespace belay::framework
