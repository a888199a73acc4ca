#include "ops/solver/tiling.h"

#include <algorithm>

#include "ops/common/lane_tiling.h"

namespace belay::ops {
namespace {

// What LaneInverse allocates. A lane has both forms of its matrix, four more rows and six floats. Each pair of rows
// has a block of bits, and so has the test for zero.
int64_t lanesThatFit(const InverseTiling& tiling, const chip::Architecture& arch) {
    const int64_t floats = tiling.matrixFloats();
    const int64_t floatsPerLane = stagedPitchFor(floats) + planesFor(floats) + 4 * tiling.rowFloats() + 6;
    const int64_t freeBytes = int64_t{arch.ubReported} - (tiling.n * tiling.n + 1) * kBlockBytes;
    return std::max<int64_t>(freeBytes, 0) / (floatsPerLane * int64_t{sizeof(float)});
}

// By the timing model, a group in lanes takes about as long as n^2/26 matrices in strips, however few lanes it fills.
bool lanesAreFaster(const InverseTiling& tiling, int64_t lanes, int64_t cores) {
    const int64_t matricesPerCore = partsOf(tiling.matrices, cores);
    return partsOf(matricesPerCore, lanes) * partsOf(tiling.n * tiling.n, 26) <= matricesPerCore;
}

}  // namespace

InverseTiling tileInverse(int64_t n, int64_t matrices, const chip::Soc& soc) {
    InverseTiling tiling = {.n = n, .matrices = matrices};
    const int64_t lanes = lanesFor(matrices, soc.vectorCores, lanesThatFit(tiling, *soc.arch));
    if (lanes > 0 && lanesAreFaster(tiling, lanes, soc.vectorCores)) tiling.lanes = lanes;
    const int64_t turns = tiling.lanes > 0 ? partsOf(matrices, lanes) : matrices;
    tiling.blocks = std::min<int64_t>(turns, soc.vectorCores);
    return tiling;
}

}  // namespace belay::ops
