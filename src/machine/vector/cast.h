// The kernels of Cast.
#pragma once

#include "machine/vector/elementwise_kernel.h"

namespace belay::machine {

// The SIMD kernels, null for the rare pairs. They cannot round to odd, and integer results always saturate.
// int32_t to half multiplies by the half in scalars[0].
ByTypes<LaneKernel> describeSimdCasts();

void chooseCastKernels();

}  // namespace belay::machine
