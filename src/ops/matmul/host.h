#pragma once

#include "numeric/gemm.h"
#include "ops/common/elements.h"

namespace belay::ops {

// A checked product with broadcasting resolved. Nothing in it depends on the tensors' addresses.
struct Matmul {
    int64_t m;
    int64_t n;
    int64_t k;
    numeric::Operand a;
    numeric::Operand b;
    Layout aBatch;
    Layout bBatch;
    numeric::OperandRounding rounding;
    ElementType resultType;  // the sums are rounded to this before they take the type of `out`
};

// `out` receives the result in row-major order, whatever its own shape.
void multiplyOnHost(Matmul matmul, const framework::Tensor& self, const framework::Tensor& mat2,
                    const framework::Tensor& out);

}  // namespace belay::ops
