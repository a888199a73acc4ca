// The matrix product kernel: what it is told, and how it is launched.
#pragma once

#include "ops/common/cube_tiling.h"

namespace belay::ops {

struct MatmulProblem {
    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
    OperandLayout a;
    OperandLayout b;
    bool isBFloat16 = false;   // else the operands are half
    bool floatResult = false;  // else it has their type. Its rows have no gaps
};

struct MatmulTiling {
    MatmulProblem problem;
    CubeTiling cube;
    int64_t bandTiles = 0;  // how many rows of tiles are worked on together
    uint32_t blocks = 0;
};

void launchMatmul(StreamOn<2201> stream, uint8_t* a, uint8_t* b, uint8_t* c, const MatmulTiling& tiling);
void launchMatmul(StreamOn<3510> stream, uint8_t* a, uint8_t* b, uint8_t* c, const MatmulTiling& tiling);

}  // namespace belay::ops
