// The Cholesky kernels: what they are told, and how they are launched.
#pragma once

#include "ops/common/cube_tiling.h"

namespace belay::ops {

// A row of a square tile is one repeat of a vector instruction.
inline constexpr int64_t kCholeskyTile = 64;

struct CholeskyTiling {
    int64_t n = 0;
    int64_t matrices = 0;
    bool upper = false;
    int64_t lanes = 0;  // how many matrices a vector core factors side by side; 0 for the tiled kernel
    CubeTiling cube;    // for the tiled kernel
    uint32_t blocks = 0;

    BELAY_ANYWHERE constexpr int64_t vectorCores() const { return lanes > 0 ? blocks : 2 * blocks; }
    // The cube cores' workspace. Its rows are multiples of 512 bytes, since others load several times slower.
    BELAY_ANYWHERE constexpr int64_t workPitch() const { return padTo(n, 128); }
    constexpr int64_t workFloats() const { return n > kCholeskyTile ? n * workPitch() : 0; }
};

// The lowest matrix in which one vector core met a pivot that is not positive. Cores must not share a cache line.
struct PivotReport {
    int64_t matrix;
    int64_t order;  // of the leading minor; 0 if the core met none
    int64_t unused[6];
};

// The matrices are dense floats, and `out` may be `self`.
struct CholeskyAddresses {
    uint8_t* self;
    uint8_t* out;
    uint8_t* work;
    uint8_t* reports;
};

void launchCholesky(StreamOn<2201> stream, const CholeskyAddresses& at, const CholeskyTiling& tiling);
void launchCholesky(StreamOn<3510> stream, const CholeskyAddresses& at, const CholeskyTiling& tiling);

}  // namespace belay::ops
