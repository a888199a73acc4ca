// The arithmetic of the tiled kernel's vector cores, on tiles of the upper factor U in UB. Rows are contiguous, so one
// instruction subtracts a multiple of a row from every row below it.
#pragma once

#include "ops/cholesky/kernel.h"
#include "ops/common/kernel/basics.h"

namespace belay::ops {

// Both jobs are Gaussian elimination. The instructions are short, so their time is mostly the wait at each barrier:
// a row takes three, and whatever else it needs is done between them.
class TileMath {
public:
    __aicore__ explicit TileMath(TPipe& pipe)
        : multiples_(ubTensor<float>(pipe, kCholeskyTile * kPerBlock<float>)),
          roots_(ubTensor<float>(pipe, kCholeskyTile * kPerBlock<float>)),
          step_(ubTensor<float>(pipe, kCholeskyTile)) {}

    // Replaces the upper triangle of S by U, where S = U' U, and the rest by zeros.
    __aicore__ void factor(const LocalTensor<float>& tile, int64_t n) const {
        for (int64_t k = 0; k < n; ++k) {
            const LocalTensor<float> row = tile[k * kCholeskyTile];
            prepareStep(row, row, k, n, n);
            Sqrt(roots_[k * kPerBlock<float>], multiple(k), kPerBlock<float>, 1, UnaryRepeatParams());
            if (k > 0) Duplicate(row, 0.0F, k, 1, 1, kBlocksPerRepeat);
            applyStep(row, k, n, n);
        }
        divideRows(tile, roots_, n, n);
        PipeBarrier<PIPE_V>();
    }

    // Replaces S by X, where S = U' X, for a whole diagonal tile U.
    __aicore__ void solve(const LocalTensor<float>& tile, const LocalTensor<float>& diagonal, int64_t columns) const {
        for (int64_t k = 0; k < kCholeskyTile; ++k) {
            const LocalTensor<float> row = tile[k * kCholeskyTile];
            prepareStep(row, diagonal[k * kCholeskyTile], k, kCholeskyTile, columns);
            divideRows(row, multiple(k), 1, columns);
            applyStep(row, k, kCholeskyTile, columns);
        }
    }

private:
    // A block that holds one number eight times. Read with a block stride of 0 it stands for a scalar, without the
    // wait that reading one would cost.
    __aicore__ LocalTensor<float> multiple(int64_t index) const { return multiples_[index * kPerBlock<float>]; }

    __aicore__ static void divideRows(const LocalTensor<float>& rows, const LocalTensor<float>& scalars, int64_t count,
                                      uint64_t columns) {
        Div(rows, rows, scalars, columns, count, BinaryRepeatParams(1, 1, 0, kBlocksPerRepeat, kBlocksPerRepeat, 1));
    }

    // Takes multiple(i) from factors[i] for i >= k, and starts on step_ = -row / multiple(k).
    __aicore__ void prepareStep(const LocalTensor<float>& row, const LocalTensor<float>& factors, int64_t k,
                                int64_t rows, uint64_t columns) const {
        const int64_t first = k - k % kPerBlock<float>;
        PipeBarrier<PIPE_V>();
        Brcb(multiple(first), factors[first], partsOf(rows - first, kPerBlock<float>), BrcbRepeatParams());
        Muls(step_, row, -1.0F, columns, 1, UnaryRepeatParams());
        PipeBarrier<PIPE_V>();
        divideRows(step_, multiple(k), 1, columns);
    }

    // Adds multiple(i) times step_ to each row i below row k.
    __aicore__ void applyStep(const LocalTensor<float>& row, int64_t k, int64_t rows, uint64_t columns) const {
        PipeBarrier<PIPE_V>();
        if (k + 1 == rows) return;
        const BinaryRepeatParams scalarsByOneRow(1, 0, 1, kBlocksPerRepeat, 1, 0);
        MulAddDst(row[kCholeskyTile], multiple(k + 1), step_, columns, rows - k - 1, scalarsByOneRow);
    }

    LocalTensor<float> multiples_;
    LocalTensor<float> roots_;  // of the pivots, a block each
    LocalTensor<float> step_;
};

}  // namespace belay::ops
