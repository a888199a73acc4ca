#include "ops/cholesky/tiling.h"

#include "chip/timing.h"
#include "ops/common/cube_fit.h"
#include "ops/common/lane_tiling.h"

namespace belay::ops {
namespace {

int64_t lanesThatFit(int64_t n, const chip::Soc& soc) {
    return soc.arch->ubReported / ((stagedPitchFor(n * n) + planesFor(n * n) + n) * int64_t{sizeof(float)});
}

// Lanes take calls for each element of the triangle, and a tile only a few for each row. But a tile holds one matrix,
// and its kernel needs both kinds of core. The cycles are fitted to the timing model.
bool lanesAreFaster(const CholeskyTiling& tiling, int64_t lanes, const chip::Soc& soc) {
    const double n = tiling.n;
    const double inLanes = 200 * n + 30 * n * n;
    const double inTile = 165 * n;
    const int64_t matricesPerCore = partsOf(tiling.matrices, soc.vectorCores);
    return inLanes * partsOf(matricesPerCore, lanes) <=
           chip::timingOf(soc.arch->id).launch.mixedStart + inTile * matricesPerCore;
}

}  // namespace

CholeskyTiling tileCholesky(int64_t n, int64_t matrices, bool upper, const chip::Soc& soc) {
    CholeskyTiling tiling = {.n = n, .matrices = matrices, .upper = upper, .cube = {}};
    const int64_t lanes = lanesFor(matrices, soc.vectorCores, lanesThatFit(n, soc));
    if (lanes > 0 && lanesAreFaster(tiling, lanes, soc)) {
        tiling.lanes = lanes;
        tiling.blocks = std::min<int64_t>(partsOf(matrices, lanes), soc.vectorCores);
        return tiling;
    }
    // A block has two vector cores, and its cube core updates a tile for each.
    tiling.cube = *fitCubeTile(kCholeskyTile, 2 * kCholeskyTile, sizeof(float), *soc.arch);
    tiling.blocks = std::min<int64_t>(partsOf(matrices * partsOf(n, kCholeskyTile), 2), soc.cubeCores);
    return tiling;
}

}  // namespace belay::ops
