// Choosing how a product is cut among cores, and then among the buffers of one.
#pragma once

#include "belay/matmul/tiler_types.h"
#include "runtime/errors.h"

namespace belay::tiling {

// The lengths of the request's axes are all set. Refuses one that has no tiling, with its numbers.
AscendC::tiling::TCubeTiling planMatmul(const MatmulRequest& request);

}  // namespace belay::tiling
