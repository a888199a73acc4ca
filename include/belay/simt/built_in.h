// The variables that SIMT code has without an #include.
#pragma once

#include "belay/thread_block.h"

// The compiler looks here for a name that it finds nowhere else, since other code has variables of the same names.
namespace belay::built_in {

BELAY_ON_DEVICE extern const dim3 threadIdx;
BELAY_ON_DEVICE extern const dim3 blockIdx;
BELAY_ON_DEVICE extern const dim3 blockDim;
BELAY_ON_DEVICE extern const dim3 gridDim;
inline constexpr int32_t warpSize = device::kWarpSize;

}  // namespace belay::built_in
