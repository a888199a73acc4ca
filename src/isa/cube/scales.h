// What MmadMx adds to the arithmetic of Mmad.
#pragma once

#include "isa/cube/product.h"

namespace belay::isa::cube {

// `floats` is the product of `a` and `b`, which hold the factors without their scales, `pitch` floats to a row. They
// are overwritten.
void multiplyScaled(const CubeProduct& product, Core& core, const numeric::Product& floats, float* a, float* b,
                    int64_t pitch);

}  // namespace belay::isa::cube
