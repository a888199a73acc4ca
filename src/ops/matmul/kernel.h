// The matrix product kernel: what it is told, and how it is launched.
#pragma once

#include "ops/common/cube_tiling.h"

namespace belay::ops {

inline constexpr int64_t kMatmulElementBytes = 2;

struct MatmulFormats {
    OperandLayout a;
    OperandLayout b;
    bool isBFloat16 = false;   // else the operands are half
    bool floatResult = false;  // else it has their type. Its rows have no gaps
};

struct MatmulTiling {
    int64_t m = 0;
    int64_t n = 0;
    int64_t k = 0;
    CubeTiling cube;
    int64_t bandTiles = 0;  // how many rows of tiles are worked on together
    uint32_t blocks = 0;

    BELAY_ANYWHERE constexpr int64_t tilesDown() const { return partsOf(m, cube.tileRows); }
    BELAY_ANYWHERE constexpr int64_t tilesAcross() const { return partsOf(n, cube.tileColumns); }
    BELAY_ANYWHERE constexpr int64_t tiles() const { return tilesDown() * tilesAcross(); }
};

struct MatmulAddresses {
    uint8_t* a;
    uint8_t* b;
    uint8_t* c;
};

void launchMatmul(StreamOn<2201> stream, const MatmulAddresses& at, const MatmulFormats& formats,
                  const MatmulTiling& tiling);
void launchMatmul(StreamOn<3510> stream, const MatmulAddresses& at, const MatmulFormats& formats,
                  const MatmulTiling& tiling);

}  // namespace belay::ops
