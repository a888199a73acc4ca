#include "ops/weight_layout/tiling.h"

#include <algorithm>

namespace belay::ops {
namespace {

// Copies reach their full rate with bursts of this length, and four tiles of about this size fit any UB.
constexpr int64_t kBurstBytes = 512;
constexpr int64_t kTileBytes = 32 * 1024;

}  // namespace

PackTiling tilePack(int64_t matrices, int64_t rows, int64_t rowBytes, const chip::Soc& soc) {
    PackTiling tiling = {.matrices = matrices, .rows = rows, .rowBytes = rowBytes};
    tiling.tileBytes = std::min(padTo(rowBytes, kBlockBytes), kBurstBytes);
    // The kernel may pad each row with one more block.
    tiling.tileRows = padTo(kTileBytes / (tiling.tileBytes + kBlockBytes), kFractalHeight);
    tiling.blocks = std::min<int64_t>(matrices * tiling.tilesInMatrix(), soc.vectorCores);
    return tiling;
}

}  // namespace belay::ops
