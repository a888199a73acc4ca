// Choosing how a product is cut among cores, and then among the buffers of one.
#pragma once

#include <stdexcept>

#include "belay/matmul/tiler_types.h"

namespace belay::tiling {

// Says what is wrong with a request, with its numbers.
class NoTiling : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

// The lengths of the request's axes are all set. Throws NoTiling.
AscendC::tiling::TCubeTiling planMatmul(const MatmulRequest& request);

}  // namespace belay::tiling
