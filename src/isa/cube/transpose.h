#pragma once

#include "isa/cube/fractal_walk.h"

namespace belay::isa::cube {

// Runs a walk whose pieces are squares, on the best SIMD target.
void transposeSquares(const FractalWalk& walk, std::byte* to, const std::byte* from);

}  // namespace belay::isa::cube
