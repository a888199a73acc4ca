// The table of element-wise operations: for each, its types on every chip and a kernel for each of them.
#pragma once

#include <array>

#include "belay/ascendc/vector_call.h"
#include "chip/vector_types.h"
#include "machine/vector/elementwise_kernel.h"

namespace belay::machine {

using namespace chip::vector_types;

// What an operation reads.
struct Inputs {
    uint8_t sources;
    bool scalar;
    bool dst;
};

struct ElementwiseRow {
    const char* name;
    Inputs inputs;
    chip::PerArch<SignatureSet> signatures;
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

}  // namespace belay::machine
