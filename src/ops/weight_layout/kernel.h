// The kernel that packs ND matrices as NZ: what it is told, and how it is launched.
#pragma once

#include "ops/common/launch.h"

namespace belay::ops {

// Whatever the element type, a panel of NZ is one block wide, so the kernel knows only bytes.
struct PackTiling {
    int64_t matrices = 0;
    int64_t rows = 0;
    int64_t rowBytes = 0;
    int64_t tileRows = 0;   // a multiple of 16
    int64_t tileBytes = 0;  // of each row; a multiple of 32
    uint32_t blocks = 0;

    // Of one matrix.
    BELAY_ANYWHERE constexpr int64_t ndBytes() const { return rows * rowBytes; }
    BELAY_ANYWHERE constexpr int64_t nzBytes() const {
        return padTo(rows, kFractalHeight) * padTo(rowBytes, kBlockBytes);
    }
    BELAY_ANYWHERE constexpr int64_t tilesAcross() const { return partsOf(rowBytes, tileBytes); }
    BELAY_ANYWHERE constexpr int64_t tilesInMatrix() const { return partsOf(rows, tileRows) * tilesAcross(); }
};

// `nd` has no gaps.
void launchPackNz(StreamOn<2201> stream, uint8_t* nd, uint8_t* nz, const PackTiling& tiling);
void launchPackNz(StreamOn<3510> stream, uint8_t* nd, uint8_t* nz, const PackTiling& tiling);

}  // namespace belay::ops
