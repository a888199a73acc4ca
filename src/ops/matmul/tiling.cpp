#include "ops/matmul/tiling.h"

#include <cmath>

#include "ops/common/cube_fit.h"

namespace belay::ops {
namespace {

constexpr int64_t kElementBytes = 2;
// Beyond this the steps become too shallow to hide the cost of their instructions.
constexpr int64_t kLongestSide = 512;

// The vendor's published rates, for each cycle.
constexpr double kProductsPerCycle = 16 * 16 * 16;
constexpr double kL0aBytesPerCycle = 256;
constexpr chip::PerArch<double> kL0bBytesPerCycle = {128, 256};
constexpr double kSumsStoredPerCycle = 32;
// What the loads of one step, and the start of a tile, cost beyond those rates.
constexpr double kStepCycles = 100;
constexpr double kTileCycles = 500;

int64_t tilesOf(const MatmulProblem& problem, const CubeTiling& cube) {
    return partsOf(problem.m, cube.tileRows) * partsOf(problem.n, cube.tileColumns);
}

// The pipes overlap, so a tile takes as long as the slowest of them.
double estimateCycles(const MatmulProblem& problem, const CubeTiling& cube, const chip::Soc& soc) {
    const double sums = cube.tileRows * cube.tileColumns;
    const double leftBytes = cube.tileRows * problem.k * kElementBytes;
    const double rightBytes = cube.tileColumns * problem.k * kElementBytes;
    const double intoL1 = (leftBytes + rightBytes) / soc.l2RateHint;
    const double intoL0 = leftBytes / kL0aBytesPerCycle + rightBytes / kL0bBytesPerCycle[soc.arch->id] +
                          kStepCycles * partsOf(problem.k, cube.stepDepth);
    const double summing = std::max({intoL1, intoL0, sums * problem.k / kProductsPerCycle});
    const double storing = sums / kSumsStoredPerCycle;
    const double tile = cube.sumBuffers > 1 ? std::max(summing, storing) : summing + storing;
    return (tile + kTileCycles) * partsOf(tilesOf(problem, cube), soc.cubeCores);
}

}  // namespace

MatmulTiling tileMatmul(const MatmulProblem& problem, const chip::Soc& soc) {
    const int64_t mostRows = padTo(std::min(problem.m, kLongestSide), kFractalHeight);
    const int64_t mostColumns = padTo(std::min(problem.n, kLongestSide), kFractalHeight);
    MatmulTiling tiling = {.problem = problem, .cube = {}};
    double fewestCycles = INFINITY;
    for (int64_t rows = mostRows; rows > 0; rows -= kFractalHeight) {
        for (int64_t columns = mostColumns; columns > 0; columns -= kFractalHeight) {
            const std::optional<CubeTiling> cube = fitCubeTile(rows, columns, kElementBytes, *soc.arch);
            const double cycles = cube ? estimateCycles(problem, *cube, soc) : INFINITY;
            if (cycles >= fewestCycles) continue;
            fewestCycles = cycles;
            tiling.cube = *cube;
        }
    }
    tiling.blocks = std::min<int64_t>(tilesOf(problem, tiling.cube), soc.cubeCores);
    // A square patch of C needs the fewest operands.
    const double patchSide = std::sqrt(tiling.blocks * tiling.cube.tileRows * tiling.cube.tileColumns);
    tiling.bandTiles = partsOf(std::lround(patchSide), tiling.cube.tileRows);
    return tiling;
}

}  // namespace belay::ops
