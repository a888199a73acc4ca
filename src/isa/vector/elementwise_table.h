// The table of element-wise operations: a kernel for each of their types.
#pragma once

#include <array>

#include "belay/ascendc/vector_call.h"
#include "isa/vector/elementwise_kernel.h"
#include "isa/vector/signatures.h"

namespace belay::isa {

using namespace vector_types;

// The kernels of one operation.
struct ElementwiseRow {
    std::array<LaneKernel, NoSignature> kernels;
    // For integers of any type when they saturate.
    LaneKernel wideKernel;
};

inline constexpr size_t kVectorOps = static_cast<size_t>(device::VectorOp::Count);

struct ElementwiseTable {
    std::array<ElementwiseRow, kVectorOps> rows;
    // In place of Reciprocal and Rsqrt, on a chip that estimates them.
    ElementwiseRow reciprocalEstimate;
    ElementwiseRow inverseRootEstimate;
    // In place of FusedMulAdd, MulAddDst and MulAddRelu, on a chip that does not round their products.
    ElementwiseRow fusedMulAdd;
    ElementwiseRow fusedMulAddDst;
    ElementwiseRow fusedMulAddRelu;
    // Writes scalars[0] to every element.
    LaneKernel fill;
};

ElementwiseTable describeElementwise();
// Filled in by chooseVectorKernels.
extern ElementwiseTable elementwiseTable;

}  // namespace belay::isa
