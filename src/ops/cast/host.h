#pragma once

#include "runtime/tensor.h"

namespace belay::ops {

// The shapes are equal. The two may be the same memory if their elements are equally wide.
void castOnHost(const runtime::Tensor& self, const runtime::Tensor& out);

}  // namespace belay::ops
