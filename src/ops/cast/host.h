#pragma once

#include "framework/tensor.h"

namespace belay::ops {

// The shapes are equal. The two may be the same memory if their elements are equally wide.
void castOnHost(const framework::Tensor& self, const framework::Tensor& out);

}  // namespace belay::ops
