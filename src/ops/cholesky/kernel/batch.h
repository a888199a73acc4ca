// Large matrices are factored in square tiles. Panel p is a row of tiles of the upper factor U = L', and takes three
// phases, in each of which the cores share out the tiles of all matrices:
//
//     update    D[j] = L[p, <p] L[j, <p]'                  for j >= p, on the cube cores
//     diagonal  U[p, p] = chol(A[p, p] - D[p])             on the vector cores
//     strips    U[p, j] = U[p, p]' \ (A[p, j] - D[j])      for j > p, on the vector cores
#pragma once

#include "ops/cholesky/kernel.h"
#include "ops/common/kernel/basics.h"

namespace belay::ops {

struct Place {
    int64_t matrix;
    Slice rows;
    Slice columns;

    __aicore__ Place mirrored() const { return {matrix, columns, rows}; }
};

// Matrices of n rows that follow one another in global memory.
struct Matrices {
    GlobalTensor<float> data;
    int64_t n;
    int64_t pitch;

    __aicore__ GlobalTensor<float> at(const Place& place) const {
        return data[(place.matrix * n + place.rows.first) * pitch + place.columns.first];
    }
};

struct Batch {
    const CholeskyTiling& tiling;
    Matrices self;
    Matrices out;
    // Below the diagonal, the tiles of L that are finished. On it and above, D.
    Matrices work;

    __aicore__ int64_t panels() const { return partsOf(tiling.n, kCholeskyTile); }
    __aicore__ Slice span(int64_t panel) const { return partAt(panel, kCholeskyTile, tiling.n); }
};

}  // namespace belay::ops
