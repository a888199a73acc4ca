#include "ops/matmul/tiling.h"

#include <cmath>

#include "chip/timing.h"
#include "ops/common/cube_fit.h"

namespace belay::ops {
namespace {

// Beyond this the steps become too shallow to hide the cost of their instructions.
constexpr int64_t kLongestSide = 512;
constexpr double kProductsPerCycle = 16 * 16 * 16;

// The pipes overlap, so a tile takes as long as the slowest of them.
double estimateCycles(const MatmulTiling& tiling, const chip::Soc& soc) {
    const chip::Timing& rates = chip::timingOf(soc.arch->id);
    const CubeTiling& cube = tiling.cube;
    const double sums = cube.tileRows * cube.tileColumns;
    const double leftBytes = cube.tileRows * tiling.k * kMatmulElementBytes;
    const double rightBytes = cube.tileColumns * tiling.k * kMatmulElementBytes;
    const double steps = partsOf(tiling.k, cube.stepDepth);

    // One for each row of A that is fetched.
    const double bursts = cube.tileRows * partsOf(tiling.k, cube.chunkDepth);
    const double intoL1 = (leftBytes + rightBytes) / rates.memory.readRate + bursts * rates.memory.burst;
    const double intoL0 = leftBytes / rates.cube.toL0A.rate + rightBytes / rates.cube.toL0B.rate +
                          steps * (rates.cube.toL0A.latency + rates.cube.toL0B.latency);
    const double multiplying = sums * tiling.k / kProductsPerCycle + steps * rates.cube.overhead;
    const double summing = std::max({intoL1, intoL0, multiplying});
    const double storing = sums / rates.cube.fixpipeElements;
    const double tile = cube.sumBuffers > 1 ? std::max(summing, storing) : summing + storing;
    // The last tile's store has nothing to overlap with.
    return (tile + rates.memory.l2Latency) * partsOf(tiling.tiles(), soc.cubeCores) + storing;
}

}  // namespace

MatmulTiling tileMatmul(int64_t m, int64_t n, int64_t k, const chip::Soc& soc) {
    const auto longestSide = [](int64_t size) { return padTo(std::min(size, kLongestSide), kFractalHeight); };
    MatmulTiling best;
    double fewestCycles = INFINITY;
    for (int64_t rows = longestSide(m); rows > 0; rows -= kFractalHeight) {
        for (int64_t columns = longestSide(n); columns > 0; columns -= kFractalHeight) {
            const std::optional<CubeTiling> cube = fitCubeTile(rows, columns, kMatmulElementBytes, *soc.arch);
            if (!cube) continue;
            const MatmulTiling candidate = {.m = m, .n = n, .k = k, .cube = *cube};
            const double cycles = estimateCycles(candidate, soc);
            if (cycles >= fewestCycles) continue;
            fewestCycles = cycles;
            best = candidate;
        }
    }
    best.blocks = std::min<int64_t>(best.tiles(), soc.cubeCores);
    // A square patch of C needs the fewest operands.
    const double patchSide = std::sqrt(best.blocks * best.cube.tileRows * best.cube.tileColumns);
    best.bandTiles = partsOf(std::lround(patchSide), best.cube.tileRows);
    return best;
}

bool packingSavesTime(int64_t rows, int64_t rowBytes, double shareOfEachCore, const chip::Soc& soc) {
    const chip::Timing& rates = chip::timingOf(soc.arch->id);
    const auto alignment = static_cast<int64_t>(rates.memory.preferredAlignment);
    if (rowBytes % alignment == 0 || std::has_single_bit<uint64_t>(rowBytes)) return false;
    const double bytes = rows * rowBytes;
    const double rate = rowBytes % kBlockBytes == 0 ? rates.memory.offLineNzRate : rates.memory.misalignedNzRate;
    const double saved = shareOfEachCore * (bytes / rate - bytes / rates.memory.readRate);
    const double launch =
        rates.launch.overhead + rates.launch.blockStart + rates.launch.blockInterval * soc.vectorCores;
    const double spent = launch + rates.memory.hbmLatency + bytes / (soc.hbmRateHint * soc.cubeCores);
    return saved > spent;
}

}  // namespace belay::ops
